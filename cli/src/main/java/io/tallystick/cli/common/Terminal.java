package io.tallystick.cli.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Locale;

/** A command's streams. Results go to {@code out} as bytes, and messages to {@code err}. */
public record Terminal(InputStream in, OutputStream out, PrintStream err) {
    public void println(String line) throws IOException {
        out.write((line + "\n").getBytes(UTF_8));
    }

    /** Prints a line that its reader must see at once. */
    public void announce(String line) throws IOException {
        println(line);
        out.flush();
    }

    /** Prints a line of a table, without padding at its end. */
    @SuppressWarnings("AnnotateFormatMethod")
    public void printRow(String format, Object... cells) throws IOException {
        println(String.format(Locale.ROOT, format, cells).stripTrailing());
    }

    public void tell(String message) {
        err.println("tally: " + message);
    }

    /** Writes to {@code out}, with nothing between top-level values. Closing it leaves {@code out} open. */
    public JsonGenerator json() throws IOException {
        return JsonFactory.builder()
                .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
                .build()
                .setRootValueSeparator("")
                .createGenerator(out);
    }

    /** Whether a person is typing. */
    @SuppressWarnings("SystemConsoleNull") // The launcher keeps the meaning that Java 17 gives it.
    public boolean isInteractive() {
        return in.equals(System.in) && System.console() != null;
    }
}
