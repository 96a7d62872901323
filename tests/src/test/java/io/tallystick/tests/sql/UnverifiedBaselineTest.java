package io.tallystick.tests.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.bench.network.ServerProcess;
import io.tallystick.bench.sql.Sql;
import io.tallystick.bench.sql.Tpcc;
import io.tallystick.bench.sql.UnverifiedNode;
import io.tallystick.bench.sql.UnverifiedStorage;
import io.tallystick.sql.engine.Database;
import io.tallystick.sql.engine.Settings;
import io.tallystick.sql.jdbc.JdbcConnection;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Prerequisites;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The SQL benchmark's baseline must conflict when the product does, and only then, or its ratios mean nothing. */
@Tag("long")
class UnverifiedBaselineTest {
    private static JavaProcess node;
    private static int port;

    @BeforeAll
    static void start(@TempDir Path directory) throws IOException, InterruptedException {
        port = ServerProcess.freePort();
        String[] arguments = {
            "@" + Prerequisites.ROOT.resolve("bin/server.options"),
            UnverifiedNode.class.getName(),
            Integer.toString(port),
            directory.resolve("log").toString()
        };
        node = new JavaProcess(directory, List.of(), System.getProperty("java.class.path"), arguments)
                .awaitOutput("ready");
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    private static Connection connect() throws IOException, SQLException {
        var settings = new Settings(Settings.DEFAULT_DATABASE, Settings.defaultMemoryBytes(), false);
        return JdbcConnection.over(new Database(new UnverifiedStorage(port), settings), "unverified");
    }

    @ParameterizedTest
    @CsvSource({
        "first_three, ASC, 3, 0",
        "last_three, DESC, 3, 1000",
        "forwards, ASC, 2000, 0",
        "backwards, DESC, 2000, 0"
    })
    void rangeConflictsOnlyOnceItHasChanged(String table, String direction, int limit, int phantom)
            throws IOException, SQLException {
        try (Connection own = connect();
                Connection other = connect()) {
            var reader = new Sql(own);
            var rival = new Sql(other);
            rival.script("CREATE TABLE " + table + " (id INT PRIMARY KEY, v INT)");
            rival.batch(
                    "INSERT INTO " + table + " VALUES (?, 0)",
                    IntStream.range(1, 1000).mapToObj(List::of));
            String read = "SELECT id FROM " + table + " ORDER BY id " + direction + " LIMIT " + limit;
            String write = "UPDATE " + table + " SET v = v + 1 WHERE id = 500";
            own.setAutoCommit(false);

            assertThat(reader.query(read)).hasSize(Math.min(limit, 999));
            reader.update(write);
            own.commit();

            reader.query(read);
            reader.update(write);
            rival.update("INSERT INTO " + table + " VALUES (?, 0)", phantom);
            assertThatThrownBy(own::commit)
                    .isInstanceOfSatisfying(
                            SQLException.class, e -> assertThat(e.getSQLState()).isEqualTo("40001"));
            assertThat(rival.value("SELECT v FROM " + table + " WHERE id = 500"))
                    .isEqualTo(1);
        }
    }

    @Test
    void everyTransactionOfTpccCommits() throws IOException, SQLException {
        try (Connection connection = connect()) {
            Tpcc.load(new Sql(connection), 1);
            var terminal = new Tpcc(connection, 1, 0);
            var done = new HashSet<String>();
            for (int i = 0; i < 500; i++) {
                done.add(terminal.next());
            }
            assertThat(done).contains("new order", "payment", "order status", "delivery", "stock level");
        }
    }
}
