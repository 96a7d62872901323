package io.tallystick.tests.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import io.tallystick.tests.support.Front;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** SQLite's logic tests. Every statement and query of each file must pass. */
@Tag("long")
@Tag("parallel")
class LogicTest {
    private static final String BETWEEN = "index/between/10/slt_good_";

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"select1, PLAIN", "select2, PLAIN", "select3, PLAIN"})
    @CsvSource({"select1, ENCRYPTED", "select2, ENCRYPTED", "select3, ENCRYPTED"})
    void smaller(String name, Front.Secrecy secrecy) throws Exception {
        run(name, secrecy);
    }

    @ParameterizedTest
    @Timeout(value = 20, unit = TimeUnit.MINUTES)
    @ValueSource(strings = {"select4", "select5"})
    @ValueSource(strings = {BETWEEN + 0, BETWEEN + 1, BETWEEN + 2, BETWEEN + 3, BETWEEN + 4, BETWEEN + 5})
    void larger(String name) throws Exception {
        run(name, Front.Secrecy.PLAIN);
    }

    private void run(String name, Front.Secrecy secrecy) throws Exception {
        String text = Resources.toString(getClass().getResource("/test/" + name + ".test"), UTF_8);
        String file = text.replace("\r", "").replaceAll("(?m)^#.*\n", "");
        var failures = new ArrayList<String>();
        int queries = 0;
        try (var front = new Front(directory, 1, secrecy);
                Statement statement = front.sql().connection.createStatement()) {
            for (String record : file.split("\n\n+", -1)) {
                List<String> lines = record.strip()
                        .lines()
                        .dropWhile(line -> line.startsWith("skipif"))
                        .toList();
                String[] head =
                        lines.isEmpty() ? new String[] {""} : lines.get(0).split(" ", -1);
                int results = lines.contains("----") ? lines.indexOf("----") : lines.size();
                String sql = String.join("\n", lines.subList(Math.min(1, results), results));
                if (head[0].equals("statement")) {
                    statement.execute(sql);
                } else if (head[0].equals("query")) {
                    queries++;
                    check(statement, sql, head, lines.subList(Math.min(results + 1, lines.size()), lines.size()))
                            .ifPresent(failure -> failures.add(failure + " for " + sql));
                }
            }
        }
        System.out.println(name + ": " + (queries - failures.size()) + " of " + queries + " queries pass");
        assertThat(queries).isGreaterThan(700);
        failures.sort(Comparator.comparing(String::length));
        assertThat(failures.stream().limit(3))
                .as("%d failures", failures.size())
                .isEmpty();
    }

    private static Optional<String> check(Statement statement, String sql, String[] head, List<String> expected)
            throws Exception {
        var rows = new ArrayList<String[]>();
        try (ResultSet result = statement.executeQuery(sql)) {
            while (result.next()) {
                String[] row = new String[head[1].length()];
                for (int i = 0; i < row.length; i++) {
                    row[i] = render(result, i + 1, head[1].charAt(i));
                }
                rows.add(row);
            }
        } catch (SQLException e) {
            return Optional.of(e.getMessage());
        }
        if (head[2].equals("rowsort")) {
            rows.sort(Arrays::compare);
        }
        Stream<String> flat = rows.stream().flatMap(Stream::of);
        List<String> values = (head[2].equals("valuesort") ? flat.sorted() : flat).toList();
        String lines = values.stream().map(value -> value + "\n").collect(joining());
        byte[] hash = MessageDigest.getInstance("MD5").digest(lines.getBytes(UTF_8));
        String hashed = values.size() + " values hashing to " + HexFormat.of().formatHex(hash);
        return expected.equals(values) || expected.equals(List.of(hashed))
                ? Optional.empty()
                : Optional.of("wrong rows");
    }

    private static String render(ResultSet result, int column, char type) throws SQLException {
        String text = result.getString(column);
        if (text == null || text.isEmpty()) {
            return text == null ? "NULL" : "(empty)";
        }
        return type == 'I'
                ? Long.toString(result.getLong(column))
                : type == 'R' ? String.format(Locale.ROOT, "%.3f", result.getDouble(column)) : text;
    }
}
