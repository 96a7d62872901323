package io.tallystick.tests.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.bench.sql.Sql;
import io.tallystick.tests.support.Front;
import io.tallystick.tests.support.Randomness;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Queries and changes over awkward values, with NULLs everywhere, give what H2 gives. */
@Tag("parallel")
@Tag("long")
class SameAsH2Test {
    private static final Map<String, List<String>> VALUES = byColumn("""
            i: -2147483648, -1, 0, 1, 2, 3, 255, 256, 2147483647
            d: -99999999999999999999999999999999999.999, -1.5, 0, 0.001, 1, 2.5, 12345678901234567890.123
            f: -1e300, -1.5e0, 0e0, 1e-300, 1e0, 2.5e0
            s: '', 'a', 'a ', 'ab', 'a%', 'b', 'B', 'é', '日本', 'it''s'
            t: DATE '1900-01-01', DATE '1969-12-31', DATE '1970-01-01', DATE '2026-02-28'
            m: TIMESTAMP '1969-12-31 23:59:59.999999', TIMESTAMP '1970-01-01 00:00:00', TIMESTAMP '2026-02-28 12:00:00.5'
            x: X'', X'00', X'0000', X'0001', X'00ff', X'7f', X'ff', X'ffff'
            b: TRUE, FALSE""");

    /** Values that the column cannot hold. */
    private static final Map<String, List<String>> BETWEEN = byColumn("""
            i: 1.5, -0.5, 1e0, 99999999999999999999, -9999999999
            d: 0.0005, 2.4999, -1.5001, 3
            f: 1, 2.5
            s: 'aaaaaaaaaaaaaaaaaaaa'
            t: TIMESTAMP '1969-12-31 12:00:00', '1970-01-01'
            m: DATE '1970-01-01'""");

    private static final String QUERIES = """
            SELECT a.id, b.id FROM a LEFT JOIN b ON a.i = b.i AND b.s > 'a' WHERE a.b
            SELECT a.id, b.id FROM a LEFT JOIN b ON a.i = b.id AND a.s > 'a' WHERE b.id IS NULL
            SELECT a.id, b.id FROM a RIGHT JOIN b ON a.d = b.i AND b.b WHERE b.t > DATE '1950-01-01'
            SELECT a.id, b.id, c.id FROM a JOIN b ON a.s = b.s LEFT JOIN a c ON c.id = b.i WHERE a.i < b.i
            SELECT a.id, b.id FROM a, b WHERE a.f = b.i OR (a.t = b.m AND a.id < 5)
            SELECT a.id, b.id FROM a JOIN b ON a.t = b.m
            SELECT a.id, b.id FROM a JOIN b USING (x, b)
            SELECT id FROM a WHERE i IN (SELECT d FROM b)
            SELECT id, i NOT IN (SELECT i FROM b WHERE b.s = a.s), ((i, s) IN (SELECT i, s FROM b WHERE id < 9)) IS TRUE FROM a
            SELECT id, i > ALL (SELECT i FROM b WHERE b.x = a.x), d <= ANY (SELECT d FROM b WHERE b.id < a.id) FROM a
            SELECT id FROM a WHERE EXISTS (SELECT 1 FROM b WHERE b.i = a.i AND NOT EXISTS (SELECT 1 FROM a c WHERE c.s = b.s AND c.id > a.id))
            SELECT a.id, b.id FROM a, b WHERE a.id = b.id AND b.i >= (SELECT MAX(i) FROM b c WHERE c.s = b.s AND c.id <> a.i)
            SELECT id, (SELECT COUNT(*) FROM b WHERE b.d < a.d), (SELECT s FROM b WHERE b.id >= a.id ORDER BY id LIMIT 1) FROM a
            SELECT s, COUNT(*) FROM a GROUP BY s HAVING COUNT(*) > (SELECT COUNT(*) FROM b WHERE b.s = a.s)
            SELECT s, (SELECT COUNT(*) FROM b WHERE b.s = a.s) FROM a GROUP BY s
            SELECT b, SUM(CASE WHEN EXISTS (SELECT 1 FROM b c WHERE c.id = a.i) THEN 1 ELSE 0 END) FROM a GROUP BY b
            SELECT id FROM (SELECT id, i, s FROM a WHERE b) v WHERE EXISTS (SELECT 1 FROM b WHERE b.s = v.s AND b.i = v.i)
            SELECT b, COUNT(i), COUNT(DISTINCT s), SUM(i), SUM(DISTINCT d), AVG(id), MIN(t), MAX(x), COUNT(*) FILTER (WHERE i > 0) FROM a GROUP BY b
            SELECT COUNT(*), SUM(i), MAX(s) FROM a WHERE id < 0
            SELECT i FROM a UNION SELECT d FROM b
            SELECT s, i FROM a EXCEPT SELECT s, i FROM b
            SELECT d FROM a INTERSECT SELECT i FROM b
            SELECT t FROM a UNION ALL SELECT m FROM b
            SELECT DISTINCT b, t FROM a
            SELECT id, s FROM a ORDER BY s DESC, id LIMIT 7 OFFSET 3
            SELECT id, i FROM a ORDER BY i NULLS LAST, id DESC FETCH FIRST 50 ROWS ONLY
            SELECT i, d FROM a WHERE i >= 0 ORDER BY i, d
            SELECT id FROM (SELECT id, i FROM a ORDER BY id DESC LIMIT 9) v WHERE i > 0
            WITH w AS (SELECT s, COUNT(*) n FROM a GROUP BY s) SELECT p.s, q.s FROM w p JOIN w q ON p.n = q.n
            SELECT id, COALESCE(s, 'none'), NULLIF(i, 1), CASE i WHEN 1 THEN 'one' WHEN 2 THEN 'three' END, i IS DISTINCT FROM 2, NOT b OR i > 1 FROM a
            SELECT id, s || '!', UPPER(s), CHAR_LENGTH(s), SUBSTRING(s FROM 2), TRIM(s), POSITION('b' IN s), REPLACE(s, 'a', 'xy'), s LIKE 'a_', s LIKE 'a!%' ESCAPE '!' FROM a
            SELECT id, id / 7, id % 7, -id / 7, id / 8.0, d * 2, ABS(d), ROUND(id / 3.0, 2), FLOOR(id / -3.0), CEIL(id / 3.0), CAST(id / 2.0 AS INT), CAST(d AS VARCHAR(60)), SIGN(i) FROM a
            SELECT id, t + INTERVAL '1' MONTH, t - INTERVAL '3' DAY, m + INTERVAL '90' MINUTE, EXTRACT(YEAR FROM t), EXTRACT(HOUR FROM m), CAST(m AS DATE) FROM a
            SELECT id, TIMESTAMPDIFF(DAY, t, DATE '2026-12-25'), TIMESTAMPADD(YEAR, 1, t), GREATEST(id, 7), CAST('12' AS INT) + id FROM a
            SELECT id FROM a WHERE s IN ('a', 'ab', 'longer than any') OR i NOT IN (1, NULL)
            SELECT * FROM (VALUES (1, 'a'), (2, 'bcd')) v (n, w)""";

    @TempDir
    Path directory;

    private final Random random = Randomness.seeded(1);

    @AutoClose
    private Front front;

    @AutoClose
    private Connection h2;

    private Sql ours;
    private Sql theirs;

    @BeforeEach
    void load() throws Exception {
        front = new Front(directory, 1, Front.Secrecy.PLAIN);
        ours = front.sql();
        h2 = Answers.h2();
        theirs = new Sql(h2);
        String columns =
                "i INT, d DECIMAL(38, 3), f DOUBLE, s VARCHAR(10), t DATE, m TIMESTAMP, x VARBINARY(4), b BOOLEAN";
        both("CREATE TABLE a (id INT PRIMARY KEY, " + columns + "); CREATE TABLE b (id INT, " + columns + ")");
        for (int id = 0; id < 120; id++) {
            both("INSERT INTO " + (id % 2 == 0 ? "a" : "b") + " (id, " + String.join(", ", VALUES.keySet())
                    + ") VALUES (" + id / 2 + ", "
                    + VALUES.keySet().stream().map(this::value).collect(joining(", ")) + ")");
        }
    }

    /** Reads lines that give a column's name, a colon, and literals. */
    private static Map<String, List<String>> byColumn(String lines) {
        var literals = new TreeMap<String, List<String>>();
        for (String line : lines.split("\n", -1)) {
            String[] parts = line.split(": ", 2);
            literals.put(parts[0], List.of(parts[1].split(", ", -1)));
        }
        return literals;
    }

    private void both(String script) throws SQLException {
        ours.script(script);
        theirs.script(script);
    }

    private void index() throws SQLException {
        for (String table : List.of("a", "b")) {
            for (String columns : List.of("i, d", "d", "f", "s, i", "t", "m", "x", "b, s")) {
                ours.script("CREATE INDEX ON " + table + " (" + columns + ")");
            }
            ours.script("CREATE UNIQUE INDEX ON " + table + " (id, i)");
        }
    }

    private <T> T pick(Collection<T> choices) {
        return List.copyOf(choices).get(random.nextInt(choices.size()));
    }

    private String value(String column) {
        return random.nextInt(6) == 0 ? "NULL" : pick(VALUES.get(column));
    }

    private String bound(String column) {
        return random.nextInt(4) == 0 && BETWEEN.containsKey(column) ? pick(BETWEEN.get(column)) : value(column);
    }

    private String condition() {
        String column = pick(VALUES.keySet());
        return switch (random.nextInt(9)) {
            case 0 -> column + pick(List.of(" IS NULL", " IS NOT NULL"));
            case 1 -> column + " IN (" + value(column) + ", " + value(column) + ", " + pick(VALUES.get(column)) + ")";
            case 2 -> "s LIKE " + pick(List.of("'a%'", "'a'", "'%b'", "'é%'", "'a_'"));
            case 3, 4 -> "(" + condition() + pick(List.of(" AND ", " AND ", " OR ")) + condition() + ")";
            case 5 -> bound(column) + pick(List.of(" = ", " < ", " >= ")) + column;
            default -> column + pick(List.of(" = ", " < ", " <= ", " > ", " >= ", " <> ")) + bound(column);
        };
    }

    /** The rows, sorted unless the query gives them an order. */
    private static List<String> answer(Sql engine, String query) throws SQLException {
        List<String> rows = Answers.comparable(engine.query(query));
        return query.matches(".*ORDER BY [^)]*") ? rows : rows.stream().sorted().toList();
    }

    private void compare(String query, List<String> failures) throws SQLException {
        List<String> wanted = answer(theirs, query);
        try {
            List<String> got = answer(ours, query);
            if (!got.equals(wanted)) {
                failures.add(query + " gave " + someOf(got, wanted) + " and not " + someOf(wanted, got));
            }
        } catch (SQLException e) {
            failures.add(query + ": " + e.getMessage());
        }
    }

    private static List<String> someOf(List<String> rows, List<String> except) {
        return rows.stream().filter(row -> !except.contains(row)).limit(2).toList();
    }

    private static void assertNone(List<String> failures) {
        assertThat(failures.stream().distinct().limit(20).collect(joining("\n")))
                .isEmpty();
    }

    @Test
    void queriesAgreeWithAndWithoutIndexes() throws Exception {
        var failures = new ArrayList<String>();
        for (String query : QUERIES.lines().toList()) {
            compare(query, failures);
        }
        index();
        for (String query : QUERIES.lines().toList()) {
            compare(query, failures);
        }
        assertNone(failures);
        // H2 says NULL for any row with a NULL, even one that differs elsewhere.
        assertThat(ours.query(
                        "SELECT (1, 2) IN (SELECT 3, CAST(NULL AS INT)), (1, 2) IN (SELECT 1, CAST(NULL AS INT))"))
                .containsExactly(List.of(false, "NULL"));
        // H2 has no FULL JOIN.
        String join = "SELECT a.id, b.id FROM a %s JOIN b ON a.i = b.i AND a.b";
        List<List<Object>> bothSides = theirs.query(join.formatted("LEFT") + " UNION " + join.formatted("RIGHT"));
        assertThat(ours.query(join.formatted("FULL"))).containsExactlyInAnyOrderElementsOf(bothSides);
    }

    @Test
    void indexesStayRightThroughChangesAndRollbacks() throws Exception {
        index();
        var failures = new ArrayList<String>();
        ours.connection.setAutoCommit(false);
        theirs.connection.setAutoCommit(false);
        for (int step = 0; step < 1000; step++) {
            String table = pick(List.of("a", "b"));
            String where = condition() + (random.nextBoolean() ? " AND " + condition() : "");
            compare("SELECT * FROM " + table + " WHERE " + where, failures);
            assertNone(failures);
            String column = pick(VALUES.keySet());
            switch (step % 5 == 0 ? random.nextInt(8) : -1) {
                case 0 -> both(pick(List.of("COMMIT", "ROLLBACK")));
                case 1 -> both("DELETE FROM " + table + " WHERE MOD(id, 9) = 0 AND " + condition());
                case 2 ->
                    both("INSERT INTO " + table + " (id, " + column + ") SELECT MAX(id) + 1, MAX(" + column + ") FROM "
                            + table);
                case 3 -> both("UPDATE " + table + " SET id = id + 1");
                case 4 -> both("UPDATE a SET s = (SELECT MAX(s) FROM b WHERE b.i = a.i) WHERE MOD(id, 5) = 0");
                case 5, 6, 7 ->
                    both("UPDATE " + table + " SET " + column + " = " + value(column) + " WHERE MOD(id, 3) = 1 AND "
                            + condition());
                default -> {}
            }
        }
    }
}
