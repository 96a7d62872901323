package io.tallystick.tests.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.bench.sql.Sql;
import io.tallystick.tests.support.Front;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Tests that share a node, each with an empty database of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OneNode {
    @AutoClose
    Front front;

    Path directory;
    Sql sql;
    String database;
    private int tests;

    @BeforeAll
    void startNode(@TempDir Path temporary) throws IOException {
        directory = temporary;
        front = new Front(directory, 1, Front.Secrecy.PLAIN);
    }

    @BeforeEach
    void connect() throws SQLException {
        database = "test" + ++tests;
        sql = front.sql("?database=" + database);
    }

    /** Each row as a client would print it, with bars between its values. */
    List<String> rows(String query, Object... parameters) throws SQLException {
        return sql.query(query, parameters).stream()
                .map(row -> row.stream().map(OneNode::printed).collect(joining("|")))
                .toList();
    }

    void assertRows(String query, String... expected) throws SQLException {
        assertThat(rows(query)).as(query).containsExactly(expected);
    }

    void assertOnlyRow(String expected, String query, Object... parameters) throws SQLException {
        assertThat(rows(query, parameters)).as(query).containsExactly(expected);
    }

    private static String printed(Object value) {
        return value instanceof BigDecimal number ? number.toPlainString() : value.toString();
    }
}
