package io.tallystick.tests.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import io.tallystick.bench.sql.Sql;
import io.tallystick.bench.sql.Tpcc;
import io.tallystick.tests.support.Eventually;
import io.tallystick.tests.support.Front;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.JavaProcess;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Eight terminals keep TPC-C's consistency conditions while the server is killed under them. */
@Tag("long")
class TpccTest extends HomeFixture {
    private static final int WAREHOUSES = 2;

    private final Multiset<String> done = ConcurrentHashMultiset.create();
    private final AtomicBoolean running = new AtomicBoolean(true);

    @ParameterizedTest
    @EnumSource
    void conditionsHoldThroughCrashes(Front.Secrecy secrecy) throws Exception {
        String url = "jdbc:tally:" + home.root() + "?timeout=120";
        Callable<JavaProcess> serve =
                () -> JavaProcess.tallyForLoad(home, "serve", "--port", "0").awaitOutput("ready");
        ExecutorService pool = Executors.newCachedThreadPool();
        JavaProcess server = serve.call();
        if (secrecy == Front.Secrecy.ENCRYPTED) {
            tally.succeed("data-key", "create", pathOf("key"));
        }
        try (Connection connection = DriverManager.getConnection(url)) {
            var sql = new Sql(connection);
            Tpcc.load(sql, WAREHOUSES);
            long before = (Long) sql.value("SELECT COUNT(*) FROM history");
            var terminals = new ArrayList<Future<?>>();
            for (int i = 0; i < 8; i++) {
                Connection own = DriverManager.getConnection(url);
                var terminal = new Tpcc(own, WAREHOUSES, i);
                terminals.add(pool.submit(() -> work(own, terminal)));
            }
            for (int kills = 0; kills < 3; kills++) {
                int target = done.size() + 200;
                Eventually.holds(
                        "transactions commit",
                        () -> done.size() > target || terminals.stream().anyMatch(Future::isDone));
                if (kills < 2) {
                    server.close();
                    assertThat(server.output()).doesNotContainIgnoringCase("violation");
                    server = serve.call();
                }
            }
            running.set(false);
            for (Future<?> terminal : terminals) {
                terminal.get();
            }
            assertThat(done).contains("new order", "payment", "order status", "delivery", "stock level");
            assertThat((Long) sql.value("SELECT COUNT(*) FROM history") - before)
                    .isBetween((long) done.count("payment"), (long) done.count("payment") + done.count("cut off"));
            for (String condition : Tpcc.CONDITIONS) {
                assertThat(sql.value(condition)).as(condition).isEqualTo(0L);
            }
            sql.script("UPDATE district SET d_ytd = d_ytd + 1 WHERE d_w = 1 AND d_id = 1");
            assertThat(sql.value(Tpcc.CONDITIONS.get(0))).isEqualTo(1L);
        } finally {
            running.set(false);
            server.close();
            pool.shutdown();
        }
    }

    private boolean work(Connection connection, Tpcc terminal) throws SQLException {
        try (connection) {
            while (running.get()) {
                try {
                    done.add(terminal.next());
                } catch (SQLException e) {
                    assertThat(e.getSQLState()).as(e.toString()).isIn("08006", "08007");
                    done.add("cut off");
                }
            }
            return true;
        }
    }
}
