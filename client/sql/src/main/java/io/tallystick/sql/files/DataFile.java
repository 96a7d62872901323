package io.tallystick.sql.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import io.tallystick.sql.value.SqlFailure;
import io.tallystick.sql.value.State;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;

/** A file of rows that can be read more than once, and is never held in memory. */
public abstract class DataFile {
    private static final int SNIFFED_CHARACTERS = 4096;

    final Path path;
    final Consumer<String> notes;

    private final Charset charset;

    DataFile(Path path, Charset charset, Consumer<String> notes) {
        this.notes = notes;
        this.path = path;
        this.charset = charset;
    }

    /** {@code notes} is told of the choices that a user may not expect. */
    public static DataFile open(Path path, ImportOptions options, Consumer<String> notes) throws IOException {
        Charset charset = options.encoding().isPresent() ? options.encoding().get() : encodingOf(path);
        var start = new StringBuilder();
        try (Reader in = read(path, charset)) {
            for (int next; start.length() < SNIFFED_CHARACTERS && (next = in.read()) >= 0; ) {
                start.append((char) next);
            }
        } catch (CharacterCodingException e) {
            throw notText(path);
        }
        if (start.indexOf("PK\3\4") == 0 || start.indexOf("\0") >= 0) {
            throw notText(path);
        }
        Format format = options.format()
                .or(() -> Format.of(path))
                .orElse(start.toString().matches("(?s)\\s*(\\[\\s*)?\\{.*") ? Format.JSON : Format.CSV);
        return format == Format.JSON
                ? new JsonFile(path, charset, notes)
                : new CsvFile(path, charset, format, options, notes);
    }

    private static SqlFailure notText(Path path) {
        return State.BAD_ARGUMENT.failure(
                path + " is not text in the encoding that was tried; unpack it, save it as CSV, or give --encoding");
    }

    /** What a mark says; or UTF-16 if it starts as that does; or UTF-8 if it is all valid; or else Windows-1252. */
    private static Charset encodingOf(Path path) throws IOException {
        try (InputStream in = Files.newInputStream(path)) {
            String start = HexFormat.of().formatHex(in.readNBytes(4));
            if (start.matches("fffe.*|..00..00") || start.matches("feff.*|00..00..")) {
                return start.matches("feff.*|00.*") ? StandardCharsets.UTF_16BE : StandardCharsets.UTF_16LE;
            }
            if (start.startsWith("efbbbf")) {
                return UTF_8;
            }
        }
        try (Reader in = Files.newBufferedReader(path)) {
            in.transferTo(Writer.nullWriter());
            return UTF_8;
        } catch (CharacterCodingException e) {
            requireNotDamagedUtf8(path);
            return Charset.forName("windows-1252");
        }
    }

    private static void requireNotDamagedUtf8(Path path) throws IOException {
        long soundMinusBad = 0;
        try (Reader in = new BufferedReader(new InputStreamReader(Files.newInputStream(path), UTF_8))) {
            for (int next; (next = in.read()) >= 0; ) {
                soundMinusBad += next == '\uFFFD' ? -1 : next > Byte.MAX_VALUE ? 1 : 0;
            }
        }
        if (soundMinusBad >= 0) {
            throw State.BAD_ARGUMENT.failure(path + " is partly UTF-8 and partly not; mend it, or give --encoding");
        }
    }

    private static BufferedReader read(Path path, Charset charset) throws IOException {
        BufferedReader in = Files.newBufferedReader(path, charset);
        in.mark(1);
        if (in.read() != '\uFEFF') {
            in.reset();
        }
        return in;
    }

    final BufferedReader read() throws IOException {
        return read(path, charset);
    }

    /** As the file spells them. JSON's are all known only once it has been read. */
    abstract List<String> columns();

    /** How it writes numbers, unless it shows otherwise. */
    abstract Optional<NumberStyle> usualNumbers();

    abstract void readLines(Consumer<Line> action) throws IOException;

    final void forEach(Consumer<Line> action) throws IOException {
        try {
            readLines(action);
        } catch (CharacterCodingException e) {
            throw notText(path);
        }
    }

    /** The same for names that differ only in case, and in spaces or underscores. */
    static String plainName(String name) {
        return CharMatcher.whitespace()
                .trimAndCollapseFrom(Normalizer.normalize(name, Normalizer.Form.NFC), '_')
                .toLowerCase(Locale.ROOT);
    }

    final int columnNumber(String name) {
        int number = columns().stream().map(DataFile::plainName).toList().indexOf(plainName(name));
        if (number < 0) {
            throw State.NO_SUCH_COLUMN.failure("the file has no column " + name + "; it has " + columns());
        }
        return number;
    }
}
