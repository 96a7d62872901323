package io.tallystick.sql.files;

import com.google.common.collect.Comparators;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The line that names a file's columns. It is recognised by having words where the rows have numbers or dates.
 *
 * @param below the first lines after it that are not blank
 */
record Header(Line line, List<Line> below) {
    private static final Predicate<String> YEAR =
            Pattern.compile("(19|20)[0-9]{2}").asMatchPredicate();
    private static final Predicate<String> PLAIN_NUMBER =
            Pattern.compile("[0-9]{1,9}(\\.[0-9]{1,9})?").asMatchPredicate();

    /** Finds the first line that fills about all of the table's columns, and so skips any title. */
    static Optional<Header> find(List<Line> sample) {
        int count = Delimiters.usualCount(sample);
        int width = sample.stream()
                .filter(line -> line.size() == count)
                .mapToInt(Line::width)
                .max()
                .orElse(0);
        return IntStream.range(0, sample.size())
                .filter(i -> {
                    Line line = sample.get(i);
                    boolean mayLackOne = width > 2 || (line.cell(0) == null && line.width() == width);
                    return line.filled() >= (mayLackOne ? width - 1 : width);
                })
                .mapToObj(i -> at(sample, i))
                .findFirst();
    }

    static Header at(List<Line> lines, int index) {
        return new Header(lines.get(index), lines.subList(index + 1, lines.size()));
    }

    List<String> names() {
        return columns()
                .mapToObj(i -> line.label(i).isEmpty() ? nameByPlace(i) : line.label(i))
                .toList();
    }

    static String nameByPlace(int column) {
        return "column_" + (column + 1);
    }

    /** Whether each column has a word of its own. */
    boolean hasOnlyWords() {
        return columns().allMatch(i -> FieldKind.of(line, i) == FieldKind.WORD)
                && names().stream().map(DataFile::plainName).distinct().count() == line.width();
    }

    /** The columns in which this line has a word and the rows have values. */
    List<Integer> namedColumns() {
        return columns()
                .filter(i -> FieldKind.of(line, i) == FieldKind.WORD
                        && FieldKind.common(below, i).isValue())
                .boxed()
                .toList();
    }

    /** Refuses a line that looks like the rows below it, and points out one that may be either. */
    void requireUnlikeRows(Consumer<String> notes) {
        List<Integer> alike =
                columns().filter(this::hasValueLikeThoseBelow).boxed().toList();
        boolean dated = alike.stream().anyMatch(i -> FieldKind.of(line, i) == FieldKind.DATE);
        int named = namedColumns().size();
        if (alike.size() > named && (named == 0 || dated) && !areLabels(alike)) {
            throw line.badInput("the file seems to have no header, since " + Sample.shorten(line.label(alike.get(0)))
                    + " looks like a value; give --no-header to import it as a row, or --header-line "
                    + line.number() + " if it has the names");
        }
        if (!alike.isEmpty() || (!below.isEmpty() && columns().noneMatch(this::standsOut))) {
            notes.accept("taking line " + line.number() + " as the header, though it is like the rows below it;"
                    + " --no-header imports it as a row");
        }
    }

    private IntStream columns() {
        return IntStream.range(0, line.width());
    }

    /** Whether this line has a value in the column, and most values below it, if any, are of the same kind. */
    private boolean hasValueLikeThoseBelow(int column) {
        FieldKind own = FieldKind.of(line, column);
        IntStream votes = below.stream()
                .map(row -> FieldKind.of(row, column))
                .mapToInt(kind -> kind == own ? 1 : kind == FieldKind.NOTHING ? 0 : -1);
        return own.isValue() && votes.sum() >= 0;
    }

    /** Whether this line's field differs in kind from most of the column, or is the only one to start in lower case. */
    private boolean standsOut(int column) {
        FieldKind own = FieldKind.of(line, column);
        long values = below.stream()
                .map(row -> FieldKind.of(row, column))
                .filter(kind -> kind.isValue() && kind != own)
                .count();
        return (own != FieldKind.NOTHING && 2 * values >= below.size())
                || (startsSmall(line, column) && below.stream().noneMatch(row -> startsSmall(row, column)));
    }

    private static boolean startsSmall(Line row, int column) {
        return row.label(column).codePoints().limit(1).anyMatch(Character::isLowerCase);
    }

    /** Whether numbers look like column names: years, positions, a rising scale, or integers above fractions. */
    private boolean areLabels(List<Integer> places) {
        List<String> texts = places.stream().map(line::label).toList();
        if (!texts.stream().allMatch(PLAIN_NUMBER)) {
            return false;
        }
        List<Double> numbers = texts.stream().map(Double::valueOf).toList();
        boolean several = places.size() > 1;
        boolean rising = Comparators.isInStrictOrder(numbers, Comparator.naturalOrder());
        boolean yearsBelow = !below.isEmpty() && allBelow(places.get(0), YEAR);
        return (texts.stream().allMatch(YEAR) && (!yearsBelow || (several && rising && places.get(0) > 0)))
                || (several && places.stream().allMatch(i -> line.label(i).equals(String.valueOf(i))))
                || (places.size() > 2 && rising && places.get(0) > 0)
                || (several && places.stream().allMatch(this::isWholeAboveFractions));
    }

    private boolean isWholeAboveFractions(int column) {
        return !line.label(column).contains(".") && !below.isEmpty() && allBelow(column, text -> text.contains("."));
    }

    private boolean allBelow(int column, Predicate<String> test) {
        return below.stream().map(row -> row.label(column)).allMatch(test);
    }
}
