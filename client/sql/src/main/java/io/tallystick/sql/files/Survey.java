package io.tallystick.sql.files;

import io.tallystick.sql.value.State;
import io.tallystick.sql.value.Type;
import io.tallystick.sql.value.Values;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.avatica.util.ByteString;
import org.jspecify.annotations.Nullable;

/** A first pass over a file, which settles how each of its columns is read. */
final class Survey {
    final long rows;

    private final List<String> names;
    private final List<ColumnSurvey.Reading> readings;

    /** {@code types} gives the type of each column that has one already. */
    Survey(DataFile file, ImportOptions options, Function<String, Optional<Type>> types) throws IOException {
        var columns = new ArrayList<ColumnSurvey>();
        List<String> texts =
                options.textColumns().stream().map(DataFile::plainName).toList();
        Runnable catchUp = () -> file.columns().stream()
                .skip(columns.size())
                .toList()
                .forEach(name -> columns.add(new ColumnSurvey(
                        name,
                        types.apply(name).orElse(texts.contains(DataFile.plainName(name)) ? Type.TEXT : null),
                        options)));
        catchUp.run();
        var count = new AtomicLong();
        file.forEach(line -> {
            count.incrementAndGet();
            if (columns.size() < line.cells().size()) {
                catchUp.run();
            }
            for (int i = 0; i < line.cells().size(); i++) {
                Line.Cell cell = line.cell(i);
                if (cell != null) {
                    columns.get(i).see(cell, line);
                }
            }
        });
        options.textColumns().forEach(file::columnNumber);
        columns.forEach(column -> column.doubt().ifPresent(file.notes));
        // One program wrote the file, so a column that shows its habits speaks for those that do not.
        Optional<NumberStyle> shown =
                agreed(columns.stream().filter(ColumnSurvey::holdsNumbers).map(column -> column.numbers.proved()));
        Optional<DateOrder> order =
                agreed(columns.stream().filter(ColumnSurvey::holdsDates).map(column -> column.dates.proved()));
        rows = count.get();
        names = List.copyOf(file.columns());
        readings = columns.stream()
                .map(column -> column.conclude(
                        value -> shown.or(() -> value.contains(",") ? Optional.empty() : file.usualNumbers()), order))
                .toList();
    }

    private static <W> Optional<W> agreed(Stream<Optional<W>> ways) {
        List<W> distinct = ways.flatMap(Optional::stream).distinct().toList();
        return distinct.size() == 1 ? Optional.of(distinct.get(0)) : Optional.empty();
    }

    Type type(int column) {
        return readings.get(column).type();
    }

    /** Nothing is rounded or cut to fit. */
    @Nullable
    Object value(Line line, int column) {
        Line.Cell cell = line.cell(column);
        Type type = type(column);
        if (cell == null || type.kind().isText()) {
            return cell == null ? null : cell.text();
        }
        String text = cell.text().strip();
        if (type.kind() == Type.Kind.VARBINARY) {
            if (text.length() % 2 != 0 || !text.chars().allMatch(HexFormat::isHexDigit)) {
                throw State.BAD_CAST.failure("column " + names.get(column) + " is VARBINARY; write it in hex");
            }
            return new ByteString(HexFormat.of().parseHex(text));
        }
        Object value = text.isEmpty() ? null : readings.get(column).reader().apply(text);
        if (value != null
                && (type.kind().isExact() || type.kind() == Type.Kind.DATE)
                && Values.compare(type.cast(value), value) != 0) {
            throw State.OUT_OF_RANGE.failure("column " + names.get(column) + " is " + type + ", which would round "
                    + text + "; round it in the file, or use another type");
        }
        return value;
    }
}
