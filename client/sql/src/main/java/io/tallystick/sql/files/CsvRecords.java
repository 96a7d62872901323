package io.tallystick.sql.files;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import com.google.common.io.CharSource;
import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The records of a text, split at one delimiter. A quoted field is a string; an empty unquoted one is null. */
record CsvRecords(CharSource text, char delimiter) {
    static final int MAX_FIELDS = 20_000;

    private static final int SAMPLED_LINES = 100;
    private static final int MAX_FIELD_LENGTH = 4 << 20;

    /** Appended to detect an unclosed quote, which the parser accepts: the last record is then not blank. */
    private static final CharSource BLANK_LINE = CharSource.wrap("\n\n");

    private static final class Fields extends AbstractBaseCsvCallbackHandler<Line> {
        private List<Line.@Nullable Cell> cells = new ArrayList<>();

        @Override
        protected void handleBegin(long line) {
            cells = new ArrayList<>();
        }

        @Override
        protected void handleField(int index, char[] buffer, int offset, int length, boolean quoted) {
            if (index > MAX_FIELDS) {
                throw new CsvParseException("a line has over " + MAX_FIELDS + " fields");
            }
            var text = new String(buffer, offset, length);
            if (quoted) {
                cells.add(new Line.Cell(text, Line.Kind.STRING));
            } else {
                String trimmed = CharMatcher.whitespace().trimFrom(text);
                cells.add(trimmed.isEmpty() ? null : new Line.Cell(trimmed, Line.Kind.FIELD));
            }
        }

        @Override
        protected Line buildRecord() {
            return new Line(getStartingLineNumber(), cells);
        }
    }

    private CsvReader<Line> parse(Fields fields) throws IOException {
        return CsvReader.builder()
                .fieldSeparator(delimiter)
                .skipEmptyLines(false)
                .allowExtraFields(true)
                .allowMissingFields(true)
                .trimWhitespacesAroundQuotes(delimiter != '\t')
                .maxBufferSize(MAX_FIELD_LENGTH)
                .build(fields, CharSource.concat(text, BLANK_LINE).openStream());
    }

    /** The first records that are not blank, from line {@code start} on. */
    List<Line> sample(long start) throws IOException {
        var lines = new ArrayList<Line>();
        try (CsvReader<Line> reader = parse(new Fields())) {
            reader.stream()
                    .filter(line -> line.number() >= start && line.filled() > 0)
                    .limit(SAMPLED_LINES)
                    .forEach(lines::add);
        } catch (CsvParseException | UncheckedIOException wrongDelimiter) {
            // If the delimiter is right after all, the error is reported when the whole file is read.
        }
        return lines;
    }

    /** Blank records are included. */
    void forEach(Consumer<Line> action) throws IOException {
        var fields = new Fields();
        Line last = new Line(0, List.of());
        try (CsvReader<Line> reader = parse(fields)) {
            for (Line line : reader) {
                action.accept(last);
                last = line;
            }
        } catch (CsvParseException e) {
            throw fields.buildRecord().badInput(Throwables.getRootCause(e).getMessage() + "; look for a stray quote");
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
        if (last.filled() > 0) {
            throw last.badInput("a quote is opened and never closed; close it, or see whether the file was cut short");
        }
    }
}
