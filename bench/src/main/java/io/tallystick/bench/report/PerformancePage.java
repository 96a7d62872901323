package io.tallystick.bench.report;

import io.tallystick.shard.DurableFiles;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The manual's page of figures. Each table lies between a comment that names its suites, such as {@code <!-- tally bench
 * engine uniform -->}, and {@code <!-- end -->}. A table is always written whole, from one run.
 */
public record PerformancePage(Path file) {
    private static final Pattern TABLE =
            Pattern.compile("(<!-- tally bench ([a-z ]+) -->\\R).*?(<!-- end -->)", Pattern.DOTALL);
    private static final List<String> HEADINGS = List.of(
            "Row",
            "Ours",
            "Baseline",
            "Ratio",
            "Target",
            "Met",
            "Worst delay",
            "99% (ms)",
            "99.9% (ms)",
            "Switches",
            "Syncs");

    /** The columns after these appear only if some row has a figure in them. */
    private static final int FIXED_COLUMNS = 6;

    /** Throws unless a run of these suites fills some tables completely, with no rows left over. */
    public void requireTablesFor(Collection<String> suites) throws IOException {
        List<List<String>> tables = TABLE.matcher(Files.readString(file))
                .results()
                .map(PerformancePage::suitesOf)
                .toList();
        for (String suite : suites) {
            List<String> table = tables.stream()
                    .filter(names -> names.contains(suite))
                    .findFirst()
                    .orElseThrow(() -> new IllegalArgumentException(
                            file + " has no table for " + suite + "; add one, or leave that suite out"));
            if (!suites.containsAll(table)) {
                throw new IllegalArgumentException(
                        "one table of " + file + " has the suites " + String.join(", ", table) + "; run all of them");
            }
        }
    }

    /** Replaces each table whose suites all have rows here, and puts {@code caption} under it. */
    public void write(Map<String, List<Row>> rowsBySuite, String caption) throws IOException {
        String text = TABLE.matcher(Files.readString(file)).replaceAll(table -> {
            if (!rowsBySuite.keySet().containsAll(suitesOf(table))) {
                return Matcher.quoteReplacement(table.group());
            }
            var rows = new ArrayList<Row>();
            suitesOf(table).forEach(suite -> rows.addAll(rowsBySuite.get(suite)));
            return Matcher.quoteReplacement(table.group(1) + markdown(rows) + "\n" + caption + "\n" + table.group(3));
        });
        DurableFiles.replace(file, text.getBytes(StandardCharsets.UTF_8), false);
    }

    private static List<String> suitesOf(MatchResult table) {
        return List.of(table.group(2).split(" ", -1));
    }

    private static String markdown(List<Row> rows) {
        List<Integer> columns = IntStream.range(0, HEADINGS.size())
                .filter(column -> column < FIXED_COLUMNS
                        || rows.stream()
                                .anyMatch(row -> !row.columns().get(column).isEmpty()))
                .boxed()
                .toList();
        var text = new StringBuilder(line(HEADINGS, columns))
                .append("|---".repeat(columns.size()))
                .append("|\n");
        rows.forEach(row -> text.append(line(row.columns(), columns)));
        return text.toString();
    }

    private static String line(List<String> cells, List<Integer> columns) {
        return "| " + String.join(" | ", columns.stream().map(cells::get).toList()) + " |\n";
    }
}
