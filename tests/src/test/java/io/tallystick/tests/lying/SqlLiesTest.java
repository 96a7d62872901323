package io.tallystick.tests.lying;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.tallystick.bench.sql.Sql;
import io.tallystick.tests.support.Front;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A host that hides, repeats or backdates a row or an index's entry gets no row accepted. */
class SqlLiesTest {
    @TempDir
    Path directory;

    /** The table's records have id 1, and the index's id 2. Ann's row and entry each come just before Anne's. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            OLD_VALUE     | 1 | ann  | SELECT balance FROM t WHERE name = 'ann'
            OLD_VALUE     | 1 | ann  | SELECT SUM(balance) FROM t WHERE city = 'x'
            OLD_VALUE     | 1 | ann  | UPDATE t SET balance = balance - 1
            OLD_CELL      | 1 | ann  | SELECT name FROM t
            OLD_CELL      | 2 | ann  | SELECT name FROM t WHERE city = 'x'
            PREVIOUS_CELL | 1 | anne | SELECT name FROM t
            PREVIOUS_CELL | 1 | anne | INSERT INTO t VALUES ('anne', 'y', 0)
            PREVIOUS_CELL | 2 | anne | SELECT name FROM t WHERE city = 'x'
            NEXT_CELL     | 1 | anne | SELECT name FROM t
            NEXT_CELL     | 2 | anne | DELETE FROM t WHERE city = 'x'
            """)
    void lieIsAnIntegrityFailure(SocketHost.Lie lie, int id, String name, String statement) throws Exception {
        for (Front.Secrecy secrecy : Front.Secrecy.values()) {
            try (var host = new SocketHost(directory, secrecy);
                    java.sql.Connection connection = DriverManager.getConnection("jdbc:tally:" + host.config)) {
                var sql = new Sql(connection);
                sql.script(
                        "CREATE TABLE t (name TEXT PRIMARY KEY, city TEXT, balance INT); CREATE INDEX ON t (city); INSERT INTO t VALUES ('ann', 'x', 90), ('bob', 'x', 1)");
                host.remember();
                sql.script("UPDATE t SET balance = 10 WHERE name = 'ann'; INSERT INTO t VALUES ('anne', 'x', 1)");
                host.tell(lie, key -> key.startsWith("sql:{main}d\0\0\0" + (char) id) && key.endsWith(name + "\0\1"));
                for (String refused : List.of(statement, "SELECT 1")) {
                    var failure = assertThrows(SQLException.class, () -> sql.script(refused));
                    assertThat(failure.getSQLState()).as(failure.toString()).isEqualTo("XX001");
                }
            }
        }
    }
}
