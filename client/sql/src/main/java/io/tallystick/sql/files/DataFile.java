package io.tallystick.sql.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.io.CharSource;
import io.tallystick.sql.value.SqlFailure;
import io.tallystick.sql.value.SqlState;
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
        Charset charset = options.encoding().isPresent() ? options.encoding().get() : encodingOf(path, notes);
        var start = new StringBuilder();
        try (Reader in = read(path, charset)) {
            for (int next; start.length() < SNIFFED_CHARACTERS && (next = in.read()) >= 0; ) {
                start.append((char) next);
            }
        } catch (CharacterCodingException e) {
            throw notText(path);
        }
        if (start.indexOf("PK\3\4") == 0) {
            throw notText(path);
        }
        if (start.indexOf("\0") >= 0) {
            throw SqlState.BAD_ARGUMENT.failure(path + " is not text, since it has a NUL character;"
                    + " take that out, unpack the file, save it as CSV, or give --encoding");
        }
        Format format = options.format()
                .or(() -> Format.of(path))
                .orElse(start.toString().matches("(?s)\\s*(\\[\\s*)?\\{.*") ? Format.JSON : Format.CSV);
        if (format == Format.JSON && options.noHeader()) {
            throw SqlState.BAD_ARGUMENT.failure(path + " is JSON, which names its own columns; leave out --no-header");
        }
        return format == Format.JSON
                ? new JsonFile(path, charset, notes)
                : new CsvFile(path, charset, format, options, notes);
    }

    private static SqlFailure notText(Path path) {
        return SqlState.BAD_ARGUMENT.failure(
                path + " is not text in the encoding that was tried; unpack it, save it as CSV, or give --encoding");
    }

    /** The encoding from a byte order mark; else UTF-16 by its zero bytes; else UTF-8 if valid; else Windows-1252. */
    private static Charset encodingOf(Path path, Consumer<String> notes) throws IOException {
        try (InputStream in = Files.newInputStream(path)) {
            String start = HexFormat.of().formatHex(in.readNBytes(4));
            if (start.matches("fffe.*|..00..00") || start.matches("feff.*|00..00..")) {
                Charset wide = start.matches("feff.*|00.*") ? StandardCharsets.UTF_16BE : StandardCharsets.UTF_16LE;
                return start.matches("fffe.*|feff.*") ? wide : assume(wide, notes);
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
            return assume(Charset.forName("windows-1252"), notes);
        }
    }

    private static Charset assume(Charset charset, Consumer<String> notes) {
        notes.accept(
                "the file is not UTF-8, so " + charset + " is assumed; if letters come out wrong, give --encoding");
        return charset;
    }

    private static void requireNotDamagedUtf8(Path path) throws IOException {
        long soundMinusBad = 0;
        try (Reader in = new BufferedReader(new InputStreamReader(Files.newInputStream(path), UTF_8))) {
            for (int next; (next = in.read()) >= 0; ) {
                soundMinusBad += next == '\uFFFD' ? -1 : next > Byte.MAX_VALUE ? 1 : 0;
            }
        }
        if (soundMinusBad >= 0) {
            throw SqlState.BAD_ARGUMENT.failure(path + " is partly UTF-8 and partly not; mend it, or give --encoding");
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

    final CharSource text() {
        return new CharSource() {
            @Override
            public Reader openStream() throws IOException {
                return DataFile.read(path, charset);
            }
        };
    }

    /** The column names as the file spells them. For JSON, the list is complete only after the file has been read. */
    abstract List<String> columns();

    /** Offers the names of a table's columns to a file that has none of its own. */
    void nameByPlace(List<String> names) {}

    /** Refuses a file whose header may be a row of data. A header with the {@code expected} names is accepted. */
    void checkHeader(List<String> expected) {}

    abstract FileConventions.DecimalPoints decimalPoints();

    /** The end of a warning, if the row may not be data, such as a total. */
    Optional<String> oddity(Line row) {
        return Optional.empty();
    }

    abstract void readLines(Consumer<Line> action) throws IOException;

    final void forEach(Consumer<Line> action) throws IOException {
        try {
            readLines(action);
        } catch (CharacterCodingException e) {
            throw notText(path);
        }
    }

    /** A normalised name, which is equal for names that differ only in case, or in spaces and underscores. */
    static String plainName(String name) {
        return CharMatcher.whitespace()
                .trimAndCollapseFrom(Normalizer.normalize(name, Normalizer.Form.NFC), '_')
                .toLowerCase(Locale.ROOT);
    }

    final List<String> plainColumns() {
        return columns().stream().map(DataFile::plainName).toList();
    }

    final int columnNumber(String name) {
        int number = plainColumns().indexOf(plainName(name));
        if (number < 0) {
            throw SqlState.NO_SUCH_COLUMN.failure("the file has no column " + name + "; it has " + columns());
        }
        return number;
    }
}
