package io.tallystick.tests.soak;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.bench.sql.Sql;
import io.tallystick.client.Mode;
import io.tallystick.client.OutcomeUnknownException;
import io.tallystick.client.Receipt;
import io.tallystick.client.Receipts;
import io.tallystick.client.Tallystick;
import io.tallystick.client.UnavailableException;
import io.tallystick.client.UnconfirmedException;
import io.tallystick.node.home.Home;
import io.tallystick.tests.support.Nodes;
import io.tallystick.tests.support.Resp;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Redis, SQL and Java clients that each count up, and so notice an acknowledged write that was lost or made twice. */
final class Traffic implements AutoCloseable {
    private static final int ACCOUNTS = 200;

    /** Adds one to a count and returns it, or returns nothing if it may or may not have. */
    private interface Step {
        OptionalLong take() throws Exception;
    }

    private final Home home;
    private final List<AutoCloseable> opened = new ArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> workers = new ArrayList<>();
    private final Map<String, Long> totals = new ConcurrentSkipListMap<>();
    private final Queue<String> receipts = new ConcurrentLinkedQueue<>();
    private volatile boolean ending;

    Traffic(Home home, int gatewayPort) throws Exception {
        this.home = home;
        Sql setup = new Sql(connect());
        setup.update("create table accounts (id int primary key, balance bigint not null)");
        setup.update("create table tellers (id int primary key, transfers bigint not null)");
        for (int id = 0; id < ACCOUNTS; id++) {
            setup.update("insert into accounts values (?, 100)", id);
        }
        for (int id = 0; id < 2; id++) {
            setup.update("insert into tellers values (?, 0)", id);
            start("SQL", 100, transfers(id));
        }
        for (int id = 0; id < 4; id++) {
            start("Redis", 50, increments(id, gatewayPort));
        }
        start("receipts", 200, signedWrites());
    }

    private Step transfers(int teller) throws SQLException {
        Connection connection = connect();
        connection.setAutoCommit(false);
        var sql = new Sql(connection);
        var random = new Random(teller);
        return () -> {
            try {
                sql.update("update accounts set balance = balance - 7 where id = ?", random.nextInt(ACCOUNTS));
                sql.update("update accounts set balance = balance + 7 where id = ?", random.nextInt(ACCOUNTS));
                sql.update("update tellers set transfers = transfers + 1 where id = ?", teller);
                long count = (Long) sql.value("select transfers from tellers where id = ?", teller);
                connection.commit();
                return OptionalLong.of(count);
            } catch (SQLException e) {
                assertThat(e.getSQLState()).as(e.getMessage()).matches("(08|40).*");
                connection.rollback();
                return OptionalLong.empty();
            }
        };
    }

    private Step increments(int id, int port) throws IOException {
        Resp redis = own(new Resp(port));
        var random = new Random(id);
        return () -> {
            Object cached = redis.call("SET", "cache:" + random.nextLong(), "x".repeat(200), "EX", "20");
            String counted = String.valueOf(redis.call("INCR", "count:" + id));
            assertThat(cached + counted).doesNotContain("INTEGRITY");
            return counted.startsWith(":")
                    ? OptionalLong.of(Long.parseLong(counted.substring(1)))
                    : OptionalLong.empty();
        };
    }

    private Step signedWrites() throws IOException {
        Tallystick client = own(Nodes.client(home, Mode.ONLINE));
        return () -> {
            try {
                Receipts.Read read = client.receipts().get(bytes("signed"));
                receipts.add(read.receipt().toJson());
                long next =
                        read.entry().map(entry -> Long.parseLong(entry.text())).orElse(0L) + 1;
                Receipt written = client.receipts().put(bytes("signed"), bytes(Long.toString(next)));
                receipts.add(written.toJson());
                return OptionalLong.of(next);
            } catch (UnavailableException | UnconfirmedException | OutcomeUnknownException e) {
                return OptionalLong.empty();
            }
        };
    }

    private void start(String kind, long pauseMillis, Step step) {
        workers.add(threads.submit(() -> {
            long last = 0;
            int unknown = 0;
            // The last step comes after the end, on a settled cluster, and must succeed.
            for (boolean done = false; !done; Thread.sleep(pauseMillis)) {
                boolean isLast = ending;
                OptionalLong count = step.take();
                totals.merge(kind + (count.isPresent() ? " acknowledged" : " failed or unknown"), 1L, Long::sum);
                if (count.isPresent()) {
                    assertThat(count.getAsLong()).as(kind).isBetween(last + 1, last + 1 + unknown);
                    last = count.getAsLong();
                    done = isLast;
                }
                unknown = count.isPresent() ? 0 : unknown + 1;
            }
            return null;
        }));
    }

    /** Throws what any client has found. */
    void assertSound() throws ExecutionException, InterruptedException {
        for (Future<?> worker : workers) {
            if (worker.isDone()) {
                worker.get();
            }
        }
    }

    void finish() throws Exception {
        ending = true;
        for (Future<?> worker : workers) {
            worker.get(2, TimeUnit.MINUTES);
        }
        assertThat(((Number) new Sql(connect()).value("select sum(balance) from accounts")).longValue())
                .isEqualTo(100L * ACCOUNTS);
        var incarnations = new TreeSet<String>();
        for (String json : receipts) {
            incarnations.add(Receipt.check(json, home.clusterFile()).position().replaceFirst("\\.\\d+$", ""));
        }
        System.out.println(receipts.size() + " receipts are valid, from incarnations " + incarnations);
    }

    private Connection connect() throws SQLException {
        return own(DriverManager.getConnection("jdbc:tally:" + home.root()));
    }

    private <T extends AutoCloseable> T own(T thing) {
        opened.add(thing);
        return thing;
    }

    @Override
    public void close() throws Exception {
        threads.shutdownNow();
        for (AutoCloseable thing : opened) {
            thing.close();
        }
    }

    @Override
    public String toString() {
        return totals.toString();
    }
}
