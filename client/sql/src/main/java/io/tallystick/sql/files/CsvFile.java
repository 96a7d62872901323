package io.tallystick.sql.files;

import com.google.common.base.CharMatcher;
import io.tallystick.sql.files.FileConventions.DecimalPoints;
import io.tallystick.sql.value.SqlState;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** CSV or TSV. An empty field is NULL unless it is in quotes, and spaces around a field count only inside them. */
final class CsvFile extends DataFile {
    private static final Pattern TOTAL = Pattern.compile("(?i)((grand |sub-?)?totals?|sum|summe|gesamt):?");

    private final ImportOptions options;
    private final CsvRecords records;
    private final Optional<Header> header;

    /** Whether the file quotes every field, in which case an empty quoted field is NULL too. */
    private final boolean quotesAll;

    private List<String> columns;

    CsvFile(Path path, Charset charset, Format format, ImportOptions options, Consumer<String> notes)
            throws IOException {
        super(path, charset, notes);
        this.options = options;
        int start = options.headerLine().orElse(1);
        char delimiter = options.delimiter().isPresent()
                ? options.delimiter().get()
                : Delimiters.find(path, text(), start, format == Format.TSV ? '\t' : ',');
        records = new CsvRecords(text(), delimiter);
        List<Line> sample = records.sample(start);
        if (sample.isEmpty()) {
            // A stray quote may be the cause, which this reports.
            records.forEach(line -> {});
            throw SqlState.BAD_ARGUMENT.failure(
                    start == 1
                            ? path + " is empty; see whether it was saved whole"
                            : path + " has nothing from line " + start + " on; give another --header-line");
        }
        Optional<Header> likely = options.headerLine().isEmpty() ? Header.find(sample) : Optional.empty();
        header = options.noHeader() ? Optional.empty() : Optional.of(likely.orElse(Header.at(sample, 0)));
        Line first = header.map(Header::line).orElse(sample.get(0));
        if (first.number()
                != options.headerLine().map(Long::valueOf).orElse(sample.get(0).number())) {
            notes.accept("taking line " + first.number() + " as the header; --header-line chooses another");
        }
        quotesAll = first.cells().stream().allMatch(cell -> cell == null || cell.kind() == Line.Kind.STRING);
        columns = header.map(Header::names).orElse(options.columnNames());
        if (header.isEmpty() && columns.isEmpty()) {
            int count = Delimiters.usualCount(sample);
            columns = IntStream.range(0, count).mapToObj(Header::nameByPlace).toList();
        }
    }

    @Override
    List<String> columns() {
        return columns;
    }

    @Override
    void nameByPlace(List<String> names) {
        if (header.isEmpty() && options.columnNames().isEmpty()) {
            columns = names;
        }
    }

    @Override
    void checkHeader(List<String> expected) {
        List<String> plain = plainColumns();
        Stream<String> wanted = expected.stream().map(DataFile::plainName).distinct();
        long vouched = wanted.filter(plain::contains).count();
        if (header.isPresent() && options.headerLine().isEmpty() && vouched < plain.size()) {
            AlternativeHeader.of(header.get()).ifPresent(alternative -> alternative.report(notes));
            if (vouched == 0) {
                header.get().requireUnlikeRows(notes);
            }
        }
        for (int i = 0; i < plain.size(); i++) {
            if (plain.indexOf(plain.get(i)) < i) {
                String twice = " names the column " + Sample.shorten(columns.get(i)) + " twice; rename one";
                throw header.map(found ->
                                found.line().badInput("the header" + twice + ", or give --header-line or --no-header"))
                        .orElseGet(() -> SqlState.BAD_ARGUMENT.failure("--columns" + twice));
            }
        }
    }

    @Override
    DecimalPoints decimalPoints() {
        return switch (records.delimiter()) {
            case ',' -> DecimalPoints.USUAL;
            case ';' -> DecimalPoints.UNCERTAIN;
            default -> DecimalPoints.LIKELY;
        };
    }

    @Override
    Optional<String> oddity(Line row) {
        Optional<String> label = row.cells().stream()
                .flatMap(cell -> Optional.ofNullable(cell).stream())
                .map(Line.Cell::text)
                .findFirst();
        if (label.filter(TOTAL.asMatchPredicate()).isPresent()) {
            return Optional.of("looks like a total, and is imported as a row; if it is one, take it out of the file");
        }
        if (header.isPresent()
                && label.equals(Optional.of(columns.get(0)))
                && new Header(row, List.of()).names().equals(columns)) {
            return Optional.of("repeats the header, and is imported as a row; if it is none, take it out of the file");
        }
        return swallowsRows(row)
                ? Optional.of(
                        "has quotes around what looks like more rows, which are imported as one value; look for a stray quote")
                : Optional.empty();
    }

    /** Detects two stray quotes, which are valid CSV, by a field with a whole row's delimiters per line break. */
    private boolean swallowsRows(Line row) {
        for (Line.Cell cell : row.cells()) {
            if (cell != null && columns.size() > 1 && cell.breaks() > 0) {
                long delimiters = CharMatcher.is(records.delimiter()).countIn(cell.text());
                if (delimiters == cell.breaks() * (columns.size() - 1)) {
                    return true;
                }
            }
        }
        return false;
    }

    @Override
    void readLines(Consumer<Line> action) throws IOException {
        long headerLine = header.map(found -> found.line().number()).orElse(0L);
        records.forEach(line -> {
            if (line.number() > headerLine
                    && (quotesAll ? line.filled() > 0 : line.cells().stream().anyMatch(cell -> cell != null))) {
                action.accept(values(line));
            }
        });
    }

    private Line values(Line line) {
        if (line.width() > columns.size() || line.size() < columns.size()) {
            String found = line.size() + (line.size() == 1 ? " field" : " fields");
            String expected = header.isPresent()
                    ? "the header " + columns.size() + "; mend it, or give --delimiter or --header-line"
                    : columns.size() + " are expected; mend it, or give --delimiter or --columns";
            throw line.badInput("it has " + found + ", and " + expected);
        }
        List<Line.@Nullable Cell> cells = new ArrayList<>();
        for (Line.Cell cell : line.cells().subList(0, columns.size())) {
            if (cell == null || (quotesAll && cell.text().isEmpty())) {
                cells.add(null);
            } else {
                cells.add(new Line.Cell(Formulas.unguard(cell.text()), Line.Kind.FIELD));
            }
        }
        return new Line(line.number(), cells);
    }
}
