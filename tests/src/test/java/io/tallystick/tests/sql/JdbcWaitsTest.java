package io.tallystick.tests.sql;

import static io.tallystick.tests.sql.Answers.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.tallystick.bench.sql.Sql;
import io.tallystick.client.Range;
import io.tallystick.client.Tallystick;
import io.tallystick.owner.Secrets;
import io.tallystick.tests.support.Eventually;
import io.tallystick.tests.support.Proxy;
import java.io.IOException;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The server goes silent. The client would wait an hour for it, so only the limit under test can end a call. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@Tag("long")
class JdbcWaitsTest extends OneNode {
    private Proxy proxy;
    private Connection connection;
    private Statement statement;

    @BeforeEach
    void connectThroughProxy() throws Exception {
        sql.script("CREATE TABLE t (n INT PRIMARY KEY); INSERT INTO t VALUES (1); CREATE TABLE log (n INT)");
        proxy = front.own(new Proxy(
                Secrets.readClientConfig(front.home).contact().addresses().get(0)));
        connection = front.sql("?timeout=3600&database=" + database + "&address=" + proxy.address()).connection;
        statement = connection.createStatement();
    }

    @AfterEach
    void mend() {
        proxy.cut(false);
    }

    /** Cuts off the server, and makes a call on another thread that comes to wait for it. */
    private final class Stuck {
        private final FutureTask<Object> task;
        final Thread thread;

        Stuck(Callable<Object> call) {
            proxy.cut(true);
            task = new FutureTask<>(call);
            thread = new Thread(task);
            thread.setDaemon(true);
            thread.start();
            Eventually.holds(
                    "the call waits",
                    () -> Arrays.stream(thread.getStackTrace())
                            .anyMatch(frame -> frame.getClassName().endsWith("CompletableFuture$Signaller")));
        }

        void join() throws Throwable {
            try {
                task.get();
            } catch (ExecutionException e) {
                throw e.getCause();
            }
        }
    }

    @Test
    void isValidKeepsToItsLimitAndLeavesTheConnectionOpen() throws Exception {
        proxy.cut(true);
        assertThat(connection.isValid(1)).isFalse();
        proxy.cut(false);
        assertThat(connection.isValid(0)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT * FROM t WHERE n = 1", "SELECT * FROM t", "SELECT * FROM unknown", "SHOW TABLES"})
    void cancelEndsAWaitAndSparesTheNextExecution(String query) throws Exception {
        var stuck = new Stuck(() -> statement.executeQuery(query));
        statement.cancel();
        assertFails("57014", "cancelled", stuck::join);
        proxy.cut(false);
        assertThat(statement.executeUpdate("INSERT INTO t VALUES (2)")).isOne();
    }

    @Test
    void queryTimeoutEndsAWaitAndSparesTheTransaction() throws Exception {
        connection.setAutoCommit(false);
        statement.execute("INSERT INTO t VALUES (2)");
        statement.setQueryTimeout(1);
        proxy.cut(true);
        assertThatThrownBy(() -> statement.execute("DELETE FROM t")).isInstanceOf(SQLTimeoutException.class);
        proxy.cut(false);
        connection.commit();
        assertThat(sql.query("SELECT n FROM t")).containsExactly(List.of(1), List.of(2));
    }

    @Test
    void clockStopsBetweenRowsAndRunsWithinNext() throws Exception {
        sql.batch("INSERT INTO log VALUES (?)", IntStream.range(0, 3000).mapToObj(List::of));
        connection.setAutoCommit(false);
        statement.setQueryTimeout(2);
        ResultSet rows = statement.executeQuery("SELECT * FROM log");
        Thread.sleep(2100);
        int count = 0;
        while (rows.next()) {
            count++;
        }
        assertThat(count).isEqualTo(3000);

        statement.setQueryTimeout(1);
        ResultSet stalled = statement.executeQuery("SELECT * FROM log");
        proxy.cut(true);
        assertFails("57014", "time", () -> {
            while (stalled.next()) {
                assertThat(stalled.getInt(1)).isLessThan(2999);
            }
        });
        proxy.cut(false);
        assertFails("57014", "time", stalled::next);
    }

    @Test
    void networkTimeoutClosesTheConnection() throws Exception {
        proxy.cut(true);
        connection.setNetworkTimeout(Runnable::run, 100);
        assertFails("08006", "network timeout", () -> connection.getMetaData().getTables(null, null, "%", null));
        assertThat(connection.isClosed()).isTrue();
    }

    @Test
    void abortEndsAnotherThreadsWait() throws Exception {
        var stuck = new Stuck(() -> statement.executeQuery("SELECT * FROM t"));
        assertThat(connection.isClosed()).isFalse();
        assertThat(connection.isValid(1)).isFalse();
        var later = new ArrayList<Runnable>();
        connection.abort(later::add);
        assertThat(connection.isClosed()).isTrue();
        assertFails("08003", "aborted", stuck::join);
        assertThat(later).singleElement().satisfies(Runnable::run);
        assertThat(Thread.interrupted()).isFalse();
    }

    @Test
    void closeDoesNotWaitForARequestThatWasGivenUp() throws Exception {
        var stuck = new Stuck(() -> statement.executeQuery("SELECT * FROM t"));
        stuck.thread.interrupt();
        assertFails("08006", "interrupted", stuck::join);
        connection.close();
        assertThat(Thread.interrupted()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"query timeout", "network timeout", "cancel", "abort", "interrupt"})
    void commitThatIsGivenUpHasAnUnknownOutcome(String ending) throws Exception {
        connection.setAutoCommit(false);
        statement.execute("INSERT INTO t VALUES (2)");
        statement.setQueryTimeout(ending.equals("query timeout") ? 1 : 0);
        if (ending.endsWith("timeout")) {
            proxy.cut(true);
            connection.setNetworkTimeout(Runnable::run, ending.equals("network timeout") ? 300 : 0);
            assertFails("08007", "may have been made", () -> statement.execute("COMMIT"));
        } else {
            var stuck = new Stuck(() -> statement.execute("COMMIT"));
            switch (ending) {
                case "cancel" -> statement.cancel();
                case "abort" -> connection.abort(Runnable::run);
                default -> stuck.thread.interrupt();
            }
            assertFails("08007", "may have been made", stuck::join);
        }
        proxy.cut(false);
        if (!connection.isClosed()) {
            assertThat(new Sql(connection).value("SELECT MAX(n) FROM t")).isEqualTo(2);
        }
    }

    @Test
    void batchThatIsGivenUpCountsNothingThatIsUnknown() throws Exception {
        PreparedStatement insert = connection.prepareStatement("INSERT INTO log VALUES (7)");
        insert.addBatch();
        insert.addBatch();
        var stuck = new Stuck(insert::executeBatch);
        insert.cancel();
        assertThatThrownBy(stuck::join).isInstanceOfSatisfying(BatchUpdateException.class, e -> {
            assertThat(e.getSQLState()).isEqualTo("08007");
            assertThat(e.getUpdateCounts()).isEmpty();
        });
    }

    /** Cancels after each message in turn, until the statement gets through. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            INSERT INTO u VALUES (2, 2)
            UPDATE u SET m = 2
            ALTER TABLE u ADD k INT
            CREATE UNIQUE INDEX ON u (m)
            DROP TABLE u
            """)
    void cancelledMeansThatNothingChanged(String change) throws Exception {
        var outcomes = new ArrayList<String>();
        for (int messages = 1; !outcomes.contains("done"); messages++) {
            var own = new Sql(connection);
            own.script("DROP TABLE IF EXISTS u; CREATE TABLE u (n INT PRIMARY KEY, m INT);INSERT INTO u VALUES (1, 1)");
            List<String> before = contents();
            var left = new AtomicInteger(messages);
            proxy.record(message -> {
                if (left.decrementAndGet() == 0) {
                    proxy.cut(true);
                    assertDoesNotThrow(statement::cancel);
                }
            });
            String outcome = "done";
            try {
                statement.execute(change);
            } catch (SQLException e) {
                outcome = e.getSQLState();
            }
            proxy.record(message -> {});
            proxy.cut(false);
            assertThat(connection.isValid(0)).isTrue();
            if (!outcome.equals("08007")) {
                assertThat(contents().equals(before) ? "57014" : "done").isEqualTo(outcome);
            }
            outcomes.add(outcome);
        }
        assertThat(outcomes).contains("08007");
    }

    /** Every key of the test's database, with its version. */
    private List<String> contents() throws IOException {
        try (Tallystick client = Tallystick.open(front.home.clientConfig())) {
            Range all = Range.prefix(("sql:{" + database + "}").getBytes(UTF_8));
            return client.scan(all, 1000).value().entries().stream()
                    .map(entry -> Arrays.toString(entry.key()) + entry.version())
                    .toList();
        }
    }
}
