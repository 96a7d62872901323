package io.tallystick.sql.files;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.io.CharSource;
import io.tallystick.sql.value.SqlState;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Finds the delimiter at which a file's first lines split most evenly. */
final class Delimiters {
    private static final char[] COMMON = {',', ';', '\t', '|'};

    /** The regularity of lines that a delimiter does not split at all. */
    private static final long ONE_COLUMN = 1;

    private Delimiters() {}

    /** {@code usual} is taken if none is better. */
    static char find(Path path, CharSource text, long start, char usual) throws IOException {
        var samples = new LinkedHashMap<Character, List<Line>>();
        for (char delimiter : COMMON) {
            samples.put(delimiter, new CsvRecords(text, delimiter).sample(start));
        }
        if (samples.entrySet().stream()
                .anyMatch(sample -> sample.getKey() != ',' && hasCommasOnlyInNumbers(sample.getValue()))) {
            samples.remove(',');
        }
        Map<Character, Long> regularities = new LinkedHashMap<>(Maps.transformValues(samples, Delimiters::regularity));
        long greatest = Collections.max(regularities.values());
        regularities.values().removeIf(regularity -> regularity < greatest);
        Set<Character> best = regularities.keySet();
        if (greatest > ONE_COLUMN && best.size() > 1) {
            throw SqlState.BAD_ARGUMENT.failure(
                    path + " splits as well at one delimiter as at another; give --delimiter");
        }
        return best.contains(usual) ? usual : best.iterator().next();
    }

    /** Without a header, 1,5;2,5 has more fields at its decimal commas than at its delimiter. */
    private static boolean hasCommasOnlyInNumbers(List<Line> lines) {
        Predicate<Line> fits = line -> IntStream.range(0, line.width())
                .allMatch(i -> !line.label(i).contains(",") || FieldKind.of(line, i) == FieldKind.NUMBER);
        return !lines.isEmpty() && lines.stream().allMatch(line -> line.size() > 1 && fits.test(line));
    }

    /** The number of fields that most lines have; the greater, if two are as common. */
    static int usualCount(List<Line> lines) {
        Multiset<Integer> counts = HashMultiset.create(Lists.transform(lines, Line::size));
        return counts.stream()
                .max(Comparator.<Integer>comparingInt(counts::count).thenComparing(Comparator.naturalOrder()))
                .orElse(0);
    }

    /** With the right delimiter, the most lines have the same number of fields, and that is more than one. */
    private static long regularity(List<Line> lines) {
        int count = usualCount(lines);
        List<Line> alike = lines.stream().filter(line -> line.size() == count).toList();
        if (count < 2 || splitsOnlyNumbers(alike.get(0), lines.get(0))) {
            return lines.stream().allMatch(line -> line.size() == 1) ? ONE_COLUMN : 0;
        }
        return (long) alike.size() * CsvRecords.MAX_FIELDS + count;
    }

    /** Whether the split is only at the decimal commas of a single column, whose header has no comma. */
    private static boolean splitsOnlyNumbers(Line firstSplit, Line first) {
        return firstSplit.number() > first.number()
                && firstSplit.cells().stream()
                        .allMatch(cell -> cell == null || cell.text().matches("[-+(\\p{Sc} ]*[\\d. ]+[-)\\p{Sc} ]*"));
    }
}
