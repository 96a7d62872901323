package io.tallystick.sql.files;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import io.tallystick.sql.value.State;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** CSV or TSV. An empty field is NULL unless it is in quotes, and spaces around a field count only inside them. */
final class CsvFile extends DataFile {
    private static final int SAMPLED_LINES = 100;
    private static final int LONGEST_FIELD = 4 << 20;
    private static final int MOST_FIELDS = 20_000;

    /** Makes a line of each record, in which a string is a field that had quotes. */
    private static final class Fields extends AbstractBaseCsvCallbackHandler<Line> {
        private List<Line.@Nullable Cell> cells = new ArrayList<>();

        @Override
        protected void handleBegin(long line) {
            cells = new ArrayList<>();
        }

        @Override
        protected void handleField(int index, char[] buffer, int offset, int length, boolean quoted) {
            if (index > MOST_FIELDS) {
                throw new CsvParseException("a line has over " + MOST_FIELDS + " fields");
            }
            String text = quoted
                    ? new String(buffer, offset, length)
                    : CharMatcher.whitespace().trimFrom(new String(buffer, offset, length));
            cells.add(text.isEmpty() && !quoted ? null : new Line.Cell(text, quoted));
        }

        @Override
        protected Line buildRecord() {
            return new Line(getStartingLineNumber(), cells);
        }
    }

    private final char delimiter;
    private final Line header;
    private final List<String> columns;

    /** Whether it puts quotes around everything, so that they do not mark an empty string. */
    private final boolean quotesAll;

    CsvFile(Path path, Charset charset, Format format, ImportOptions options, Consumer<String> notes)
            throws IOException {
        super(path, charset, notes);
        char best = options.delimiter().orElse(format == Format.TSV ? '\t' : ',');
        List<Line> sample = sample(best);
        boolean tied = false;
        for (char other : options.delimiter().isPresent() ? new char[0] : new char[] {',', ';', '\t', '|'}) {
            List<Line> lines = sample(other);
            if (regularity(lines) > regularity(sample)) {
                best = other;
                sample = lines;
                tied = false;
            } else if (other != best && regularity(lines) == regularity(sample) && usualCount(lines) > 1) {
                tied = true;
            }
        }
        if (tied) {
            throw State.BAD_ARGUMENT.failure(path + " splits as well at one delimiter as at another; give --delimiter");
        }
        delimiter = best;
        int width = usualWidth(sample);
        header = sample.stream()
                .filter(line -> options.headerLine()
                        .map(number -> line.number() >= number)
                        .orElse(filled(line)
                                >= (width > 2 || (line.cell(0) == null && width(line) == width) ? width - 1 : width)))
                .findFirst()
                .orElseThrow(() -> State.BAD_ARGUMENT.failure(
                        path + " has no header that names its columns; add one, or give --header-line"));
        if (!header.equals(sample.get(0))) {
            notes.accept("taking line " + header.number() + " as the header; --header-line chooses another");
        }
        columns = IntStream.range(0, width(header))
                .mapToObj(i -> Optional.ofNullable(header.cell(i))
                        .map(cell -> Formulas.unguard(cell.text()).strip())
                        .filter(name -> !name.isEmpty())
                        .orElse("column_" + (i + 1)))
                .toList();
        quotesAll = header.cells().stream().allMatch(cell -> cell == null || cell.isString());
        if (columns.stream().map(DataFile::plainName).distinct().count() < columns.size()) {
            throw header.failure(
                    State.BAD_ARGUMENT, "the header names a column twice; rename one, or give --header-line");
        }
    }

    private CsvReader<Line> parse(char separator) throws IOException {
        return CsvReader.builder()
                .fieldSeparator(separator)
                .allowExtraFields(true)
                .allowMissingFields(true)
                .trimWhitespacesAroundQuotes(separator != '\t')
                .maxBufferSize(LONGEST_FIELD)
                .build(new Fields(), read());
    }

    private List<Line> sample(char separator) throws IOException {
        var lines = new ArrayList<Line>();
        try (CsvReader<Line> reader = parse(separator)) {
            reader.stream()
                    .filter(line -> filled(line) > 0)
                    .limit(SAMPLED_LINES)
                    .forEach(lines::add);
        } catch (CsvParseException | UncheckedIOException wrongDelimiter) {
            // If it is the right one, reading the file reports the line.
        }
        return lines;
    }

    private static boolean isFilled(Line.@Nullable Cell cell) {
        return cell != null && !cell.text().isEmpty();
    }

    private static long filled(Line line) {
        return line.cells().stream().filter(CsvFile::isFilled).count();
    }

    /** Without the empty fields at its end. */
    private static int width(Line line) {
        int width = line.cells().size();
        while (width > 0 && !isFilled(line.cell(width - 1))) {
            width--;
        }
        return width;
    }

    /** The number of fields that most lines have; the greater, if two are as common. */
    private static int usualCount(List<Line> lines) {
        Multiset<Integer> counts =
                HashMultiset.create(Lists.transform(lines, line -> line.cells().size()));
        return counts.stream()
                .max(Comparator.<Integer>comparingInt(counts::count).thenComparing(Comparator.naturalOrder()))
                .orElse(0);
    }

    private static int usualWidth(List<Line> lines) {
        int count = usualCount(lines);
        return lines.stream()
                .filter(line -> line.cells().size() == count)
                .mapToInt(CsvFile::width)
                .max()
                .orElse(0);
    }

    /** With the right delimiter, the most lines have the same number of fields, and that is more than one. */
    private static long regularity(List<Line> lines) {
        int count = usualCount(lines);
        long alike = lines.stream().filter(line -> line.cells().size() == count).count();
        // Decimal commas part a single column too, but not its header.
        boolean onlyBelowHeader = lines.stream()
                .filter(line -> line.cells().size() == count)
                .limit(1)
                .anyMatch(line -> line.cells().stream()
                        .allMatch(cell -> cell == null || cell.text().matches("[-+\\d.]+")));
        return count < 2 || onlyBelowHeader
                ? (lines.stream().allMatch(line -> line.cells().size() == 1) ? 1 : 0)
                : alike * MOST_FIELDS + count;
    }

    @Override
    List<String> columns() {
        return columns;
    }

    @Override
    Optional<NumberStyle> usualNumbers() {
        return delimiter == ';' ? Optional.empty() : Optional.of(NumberStyle.POINT);
    }

    @Override
    void readLines(Consumer<Line> action) throws IOException {
        var last = new AtomicLong(header.number());
        try (CsvReader<Line> reader = parse(delimiter)) {
            for (Line line : reader) {
                last.set(line.number());
                if (line.number() > header.number()
                        && line.cells().stream().anyMatch(cell -> quotesAll ? isFilled(cell) : cell != null)) {
                    action.accept(values(line));
                }
            }
        } catch (CsvParseException e) {
            throw State.BAD_ARGUMENT.failure(
                    "after line " + last + ": " + Throwables.getRootCause(e).getMessage() + "; look for a stray quote");
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
    }

    private Line values(Line line) {
        if (width(line) > columns.size() || line.cells().size() < columns.size()) {
            throw line.failure(
                    State.BAD_ARGUMENT,
                    "it has " + line.cells().size() + " fields, and the header " + columns.size()
                            + "; mend it, or give --delimiter or --header-line");
        }
        List<Line.@Nullable Cell> cells = new ArrayList<>();
        for (Line.Cell cell : line.cells().subList(0, columns.size())) {
            cells.add(
                    cell == null || (quotesAll && cell.text().isEmpty())
                            ? null
                            : new Line.Cell(Formulas.unguard(cell.text()), false));
        }
        return new Line(line.number(), cells);
    }
}
