package io.tallystick.tests;

import static io.tallystick.tests.support.TestCluster.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.tallystick.client.Entry;
import io.tallystick.client.IntegrityViolationException;
import io.tallystick.client.Mode;
import io.tallystick.client.Outcome;
import io.tallystick.client.OutcomeUnknownException;
import io.tallystick.client.Range;
import io.tallystick.client.Result;
import io.tallystick.client.Scan;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.client.UnconfirmedException;
import io.tallystick.node.Node;
import io.tallystick.node.pages.StoreChoice;
import io.tallystick.protocol.crypto.Keys;
import io.tallystick.tests.support.Directories;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Nodes;
import io.tallystick.tests.support.Prerequisites;
import io.tallystick.tests.support.Randomness;
import io.tallystick.tests.support.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Real server processes, killed under a load of money transfers. */
class CrashTest extends HomeFixture {
    private static final int KILLS = Integer.getInteger("tallystick.kills", 4);
    private static final int THREADS = 8;
    private static final int BANKS = 4;
    private static final int ACCOUNTS = 5;
    private static final int OPENING_BALANCE = 1000;

    private final Map<String, Result<Outcome>> acknowledged = new ConcurrentHashMap<>();
    private final AtomicBoolean running = new AtomicBoolean(true);

    @AutoClose
    private RedisServer redis;

    private String named(StoreChoice.Kind store) throws Exception {
        redis = store == StoreChoice.Kind.REDIS ? new RedisServer(directory) : null;
        return redis != null ? redis.url() : store.name().toLowerCase(Locale.ROOT);
    }

    @Test
    @Tag("alone")
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void afterSigkillEveryAcknowledgedTransferIsThereOnceAndThereIsNoAlarm() throws Exception {
        killUnderLoad(StoreChoice.Kind.CHRONICLE);
    }

    @ParameterizedTest
    @EnumSource(names = "CHRONICLE", mode = EnumSource.Mode.EXCLUDE)
    @Tag("long")
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void soItIsOnTheOtherPageStores(StoreChoice.Kind store) throws Exception {
        killUnderLoad(store);
    }

    private void killUnderLoad(StoreChoice.Kind store) throws Exception {
        var random = Randomness.fresh();
        ExecutorService pool = Executors.newFixedThreadPool(THREADS);
        JavaProcess server = JavaProcess.tally(home, "serve", "--port", "0", "--shards", "2", "--store", named(store))
                .awaitOutput("ready");
        try {
            Tallystick client = Nodes.client(home, Mode.DEFERRED, Duration.ofMinutes(2));
            for (int i = 0; i < BANKS * ACCOUNTS; i++) {
                client.put(account(i / ACCOUNTS, i % ACCOUNTS), Integer.toString(OPENING_BALANCE));
            }
            var tellers = new ArrayList<Future<?>>();
            for (int i = 0; i < THREADS; i++) {
                int teller = i;
                tellers.add(pool.submit(() -> transferUntilStopped(client, teller)));
            }
            for (int kill = 0; kill < KILLS; kill++) {
                int target = acknowledged.size() + 100 + random.nextInt(2000);
                while (acknowledged.size() < target && tellers.stream().noneMatch(Future::isDone)) {
                    Thread.sleep(random.nextInt(20));
                }
                server.close();
                if (redis != null && kill % 2 == 0) {
                    redis.close();
                    redis.start();
                }
                assertThat(server.output()).doesNotContainIgnoringCase("violation");
                server = JavaProcess.serve(home, 2);
            }
            running.set(false);
            for (Future<?> teller : tellers) {
                teller.get();
            }
            // The tellers' reads were provisional when the server died, and verify must not pretend otherwise.
            var unconfirmed = assertThrows(UnconfirmedException.class, client::close);
            assertThat(unconfirmed.isWriteLost()).isFalse();
            assertThat(acknowledged.values()).hasSizeGreaterThan(100 * KILLS).allMatch(Result::isFinal);
            audit();
        } finally {
            running.set(false);
            server.close();
            pool.shutdown();
        }
    }

    /** SIGKILL leaves the page cache intact, so only the system calls show that a sync comes before the reply. */
    @Test
    @Tag("long")
    void writeIsNotAcknowledgedWhenItsSyncFails() throws Exception {
        Prerequisites.program("strace");
        Nodes.start(home, 1).close();
        // Each thread's syncs are counted apart, and the start makes at most two on any thread.
        Path trace = directory.resolve("trace");
        String strace = "strace -f --seccomp-bpf -y -z -e trace=fdatasync -e inject=fdatasync:error=EIO:when=4+ -o";
        var failFourthSync = new ArrayList<>(List.of(strace.split(" ", -1)));
        failFourthSync.add(trace.toString());
        try (JavaProcess server = serveUnder(failFourthSync, "--verify-within", "1h")) {
            Tallystick client = Nodes.client(home, Mode.DEFERRED, Duration.ofSeconds(5));
            var acknowledged = new AtomicInteger();
            assertThatThrownBy(() -> {
                        while (acknowledged.get() < 10) {
                            client.put("synced", "1");
                            acknowledged.incrementAndGet();
                        }
                    })
                    .isInstanceOf(OutcomeUnknownException.class)
                    .hasMessageContaining("log failed");
            // The trace has only the syncs that succeeded, and the log's first was for the start record.
            assertThat(Files.readAllLines(trace))
                    .filteredOn(line -> line.contains("/log-"))
                    .hasSize(1 + acknowledged.get());
            assertThatThrownBy(client::close).isInstanceOf(UnconfirmedException.class);
        }
        try (Node node = Nodes.start(home, 1);
                Tallystick client = Nodes.client(home, Mode.ONLINE)) {
            assertThat(client.get("synced").value()).isPresent();
        }
    }

    /** The server runs in a mount namespace of its own, where data/ is a file system of 4 MiB. */
    @ParameterizedTest
    @EnumSource
    @Tag("long")
    void fullDiskLosesNothingThatWasAcknowledged(StoreChoice.Kind store) throws Exception {
        Prerequisites.privateMounts();
        Files.createDirectories(home.data());
        Path kept = directory.resolve("kept");
        String script =
                "data=$1 kept=$2; shift 2; mount -t tmpfs -o size=4m tmpfs \"$data\" && \"$@\"; cp -R \"$data\" \"$kept\"";
        var onSmallDisk = new ArrayList<>(List.of("unshare", "--map-root-user", "--mount"));
        onSmallDisk.addAll(List.of("sh", "-c", script, "sh", home.data().toString(), kept.toString()));
        // With no reserve, so that it is the log that meets the full disk.
        onSmallDisk.addAll(List.of("env", "JDK_JAVA_OPTIONS=-Dtallystick.diskReserveBytes=0"));
        var acknowledgedKeys = new ArrayList<byte[]>();
        try (JavaProcess server = serveUnder(onSmallDisk, "--store", named(store))) {
            Tallystick client = Nodes.client(home, Mode.DEFERRED, Duration.ofSeconds(5));
            assertThatThrownBy(() -> {
                        for (int i = 0; i < 100; i++) {
                            client.put(bytes("key" + i), Keys.random(new SecureRandom(), 100_000));
                            acknowledgedKeys.add(bytes("key" + i));
                        }
                    })
                    .isInstanceOf(OutcomeUnknownException.class)
                    .hasMessageContaining("No space left");
            assertThat(catchThrowable(client::close) instanceof IntegrityViolationException)
                    .isFalse();
            server.killWrapped();
            assertThat(server.awaitExit()).isZero();
            assertThat(server.output()).doesNotContainIgnoringCase("violation");
        }
        Directories.copy(kept, home.data());
        try (Node node = Nodes.start(home, 1);
                Tallystick client = Nodes.client(home, Mode.ONLINE)) {
            assertThat(acknowledgedKeys)
                    .isNotEmpty()
                    .allMatch(key -> client.get(key).value().isPresent());
        }
    }

    private JavaProcess serveUnder(List<String> wrapper, String option, String value) throws Exception {
        return JavaProcess.tallyUnder(wrapper, home, "serve", "--port", "0", option, value)
                .awaitOutput("ready");
    }

    private void transferUntilStopped(Tallystick client, int teller) {
        var random = new Random(teller);
        for (int serial = 0; running.get(); serial++) {
            int bank = random.nextInt(BANKS);
            int from = random.nextInt(ACCOUNTS);
            int to = (from + 1 + random.nextInt(ACCOUNTS - 1)) % ACCOUNTS;
            int amount = 1 + random.nextInt(50);
            String id = "{" + bank + "}transfer/" + teller + "/" + serial;
            var transfer = new Transaction()
                    .put(bytes(id), bytes(account(bank, from) + " " + account(bank, to) + " " + amount));
            add(transfer, client.get(account(bank, from)).value().orElseThrow(), -amount);
            add(transfer, client.get(account(bank, to)).value().orElseThrow(), amount);
            try {
                Result<Outcome> result = client.commit(transfer);
                if (result.value().succeeded()) {
                    acknowledged.put(id, result);
                }
            } catch (OutcomeUnknownException e) {
                // The audit accepts it there or not there, as long as the balances agree.
            }
        }
    }

    private static void add(Transaction transfer, Entry account, int amount) {
        transfer.ifVersion(account.key(), account.version())
                .put(account.key(), bytes(Integer.toString(Integer.parseInt(account.text()) + amount)));
    }

    /** Each balance must be exactly what the recorded transfers make it. */
    private void audit() throws IOException {
        var stored = new TreeMap<String, String>();
        try (Tallystick auditor = Nodes.client(home, Mode.ONLINE)) {
            for (Optional<Range> rest = Optional.of(Range.all()); rest.isPresent(); ) {
                Scan scan = auditor.scan(rest.get(), 10_000).value();
                scan.entries().forEach(entry -> stored.put(new String(entry.key(), UTF_8), entry.text()));
                rest = scan.rest();
            }
        }
        assertThat(stored.keySet().containsAll(acknowledged.keySet()))
                .as("every acknowledged transfer is stored")
                .isTrue();
        var changes = new HashMap<String, Integer>();
        stored.forEach((key, value) -> {
            if (key.contains("transfer")) {
                String[] parts = value.split(" ", -1);
                changes.merge(parts[0], -Integer.parseInt(parts[2]), Integer::sum);
                changes.merge(parts[1], Integer.parseInt(parts[2]), Integer::sum);
            }
        });
        assertThat(changes).hasSize(BANKS * ACCOUNTS);
        changes.forEach((account, change) ->
                assertThat(stored.get(account)).isEqualTo(Integer.toString(OPENING_BALANCE + change)));
    }

    private static String account(int bank, int number) {
        return "{" + bank + "}account/" + number;
    }
}
