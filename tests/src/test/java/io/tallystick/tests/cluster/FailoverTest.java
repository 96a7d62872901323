package io.tallystick.tests.cluster;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tallystick.client.Entry;
import io.tallystick.client.Mode;
import io.tallystick.client.OutcomeUnknownException;
import io.tallystick.client.Range;
import io.tallystick.client.Result;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.client.UnavailableException;
import io.tallystick.client.UnconfirmedException;
import io.tallystick.client.Version;
import io.tallystick.node.home.Home;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.recovery.ratis.Member;
import io.tallystick.tests.simulator.LiveLoad;
import io.tallystick.tests.support.Eventually;
import io.tallystick.tests.support.Nodes;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three real nodes on honest hosts, which die, freeze and lose touch. None of it may cost a write or raise an alarm. */
class FailoverTest {
    private static final int SHARDS = 3;
    private static final Duration SHORT = Duration.ofSeconds(2);

    private static Processes cluster;
    private static Wiring wiring;

    @BeforeAll
    static void create(@TempDir Path directory) throws IOException {
        cluster = new Processes(new Home(directory.resolve("home")), 3, "--shards", "" + SHARDS);
        wiring = new Wiring(cluster.home);
    }

    @BeforeEach
    void mend() throws Exception {
        wiring.mend();
        cluster.restore();
        // Each history begins with its keys absent.
        try (Tallystick client = Nodes.client(cluster.home, Mode.DEFERRED, Duration.ofMinutes(1))) {
            client.scan(Range.prefix("r"), Integer.MAX_VALUE).value().entries().stream()
                    .map(entry -> client.deleteAsync(entry.key()))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
    }

    @AfterEach
    void nothingRaisedAnAlarm() throws IOException {
        cluster.assertNoAlarm();
        // A node whose Raft log does not open joins afresh, which would hide the failure from every other check.
        assertThat(cluster.logs()).as("a sound Raft log that did not open").doesNotContain("takes it in again: java.");
    }

    @AfterAll
    static void stop() throws IOException {
        cluster.close();
        wiring.close();
    }

    @Test
    @Tag("alone")
    void killedLeaderIsReplacedAndCatchesUpFromACheckpoint() throws Exception {
        try (var load = new LiveLoad(cluster.home)) {
            load.await(200);
            int victim = cluster.leaderOf(Member.COUNTER);
            cluster.kill(victim);
            cluster.awaitService("SIGKILL of a leader");
            try (Tallystick client = cluster.client()) {
                // A leader keeps its last 300 entries, and all that a follower lacks until it has been silent for 5 s.
                Thread.sleep(5000);
                for (int i = 0; i < 400; i++) {
                    client.put("{filler}" + i % 30, "x".repeat(4000));
                }
            }
            cluster.restore();
            assertThat(cluster.log(victim)).contains("rebuilt here from another replica's checkpoint");
            load.await(200);
            load.audit();
        }
    }

    @Test
    @Tag("long")
    void frozenLeaderIsReplaced() throws Exception {
        try (var load = new LiveLoad(cluster.home)) {
            load.await(200);
            int victim = cluster.leaderOf(Member.COUNTER);
            cluster.signal(victim, "STOP");
            try {
                cluster.awaitService("SIGSTOP of a leader");
                load.await(200);
            } finally {
                cluster.signal(victim, "CONT");
            }
            cluster.awaitSettled();
            load.await(200);
            load.audit();
        }
    }

    @Test
    @Tag("long")
    void rollingRestartLosesNothing() throws Exception {
        try (var load = new LiveLoad(cluster.home)) {
            for (int node = 0; node < 3; node++) {
                load.await(100);
                cluster.stop(node);
                cluster.awaitService("SIGTERM of a leader");
                cluster.restore();
            }
            load.audit();
        }
    }

    @Test
    @Tag("long")
    void restartOfEverythingLosesNothingAndKeepsARevocation(@TempDir Path directory) throws Exception {
        String config = directory.resolve("teller.conf").toString();
        cluster.tally.succeed("client", "add", "teller", "--write", "till/", "--out", config);
        cluster.tally.succeed("put", "till/1", "5", "--config", config);
        cluster.tally.assertFails(2, "grant", "put", "safe/1", "5", "--config", config);
        cluster.tally.succeed("client", "revoke", "teller");
        cluster.tally.assertExits(2, "get", "till/1", "--config", config);
        try (var load = new LiveLoad(cluster.home)) {
            load.await(300);
            cluster.kill(0, 1, 2);
            cluster.restore();
            load.await(200);
            load.audit();
        }
        for (int shard = 0; shard < SHARDS; shard++) {
            String key = cluster.keyOn(shard, "till/");
            cluster.tally.assertExits(2, "get", key, "--config", config);
        }
    }

    @Test
    @Tag("long")
    void partitionsLoseNothing() throws Exception {
        try (var load = new LiveLoad(cluster.home)) {
            load.await(200);
            wiring.isolate(cluster.leaderOf(Member.COUNTER));
            cluster.awaitService("a leader was cut off");
            load.await(200);
            wiring.mend();
            cluster.awaitSettled();

            // The second node leads a shard, and must reach the counter's leader by way of the third.
            int leader = cluster.leaderOf(Member.COUNTER);
            wiring.separate(leader, (leader + 1) % 3);
            load.await(300);
            cluster.awaitService("two nodes lost touch");
            wiring.mend();
            cluster.awaitSettled();
            load.audit();
        }
    }

    @Test
    @Tag("long")
    void deposedLeaderThatStillAnswersGetsNothingAccepted() throws Exception {
        String key = cluster.keyOn(0, "balance");
        int old = cluster.leaderOf(0);
        Tallystick stuck = Nodes.client(cluster.home, Mode.DEFERRED, Duration.ofSeconds(30));
        try {
            stuck.put(key, "100");
            stuck.verify();
            wiring.isolate(old);
            // It takes the old leader a second or more to notice, and until then it answers from what it has.
            Result<Optional<Entry>> stale = stuck.get(key);
            try (Tallystick other = cluster.client()) {
                Eventually.holds(
                        "another node leads", () -> cluster.view().leader(0).orElse(old) != old);
                // This client too may have been sent to the old leader first.
                Eventually.holds("it takes a write", () -> Processes.succeeds(other.putAsync(bytes(key), bytes("0"))));
            }
            assertThat(stale.value().orElseThrow().text()).isEqualTo("100");
            assertThatThrownBy(stuck::verify).isInstanceOf(UnconfirmedException.class);
            assertThat(stale.isFinal()).isFalse();
            assertThat(stuck.get(key).value().orElseThrow().text()).isEqualTo("0");
        } finally {
            var unused = catchThrowable(stuck::close);
        }
    }

    @Test
    @Tag("long")
    void withoutAMajorityCallsAreUnavailableAndNeverNegative() throws Exception {
        String key = cluster.keyOn(0, "present");
        cluster.tally.succeed("put", key, "first");
        int survivor = cluster.leaderOf(0);
        try (Tallystick connected = Nodes.client(cluster.home, Mode.ONLINE, SHORT)) {
            connected.get(key);
            cluster.kill((survivor + 1) % 3, (survivor + 2) % 3);
            for (int round = 0; round < 2; round++) {
                assertUnavailable(connected.getAsync(bytes(key)));
                assertUnavailable(connected.getAsync(bytes(cluster.keyOn(0, "absent"))));
                assertUnavailable(connected.insertAsync(bytes(key), bytes("second")));
            }
            cluster.tally.assertFails(4, "unavailable", "get", key, "--timeout", "2s");
            cluster.tally.assertFails(4, "unavailable", "insert", key, "second", "--timeout", "2s");
            cluster.tally.assertExits(4, "cluster", "status");
            cluster.restore();
            assertThat(cluster.tally.succeed("get", key)).isEqualTo("first\n");
            connected.verifyAsync().exceptionally(unconfirmed -> null).join();
        }
    }

    /** The wait is far beyond the client's timeout, and only shows that the call ends by itself. */
    private static void assertUnavailable(CompletableFuture<?> call) {
        assertThatThrownBy(() -> call.get(20, TimeUnit.SECONDS))
                .cause()
                .isInstanceOfAny(UnavailableException.class, UnconfirmedException.class, OutcomeUnknownException.class);
    }

    @Test
    @Tag("long")
    void debitWhoseReplyIsDroppedIsAppliedOnceAndItsOutcomeIsUnknown() throws Exception {
        try (Tallystick client = cluster.client()) {
            client.put("{ann}balance", "100");
            Version before = client.get("{ann}balance").value().orElseThrow().version();
            long logged = recordsLogged(client);
            wiring.fronts.forEach(front -> front.dropReplies(true));
            try {
                // With no compare, so that nothing but the client stands in the way of a second debit.
                var debit = new Transaction()
                        .put(bytes("{ann}balance"), bytes("70"))
                        .put(bytes("{ann}debit"), bytes("30"));
                assertThatThrownBy(() -> client.commit(debit)).isInstanceOf(OutcomeUnknownException.class);
            } finally {
                wiring.fronts.forEach(front -> front.dropReplies(false));
            }
            Entry after = client.get("{ann}balance").value().orElseThrow();
            assertThat(after.text()).isEqualTo("70");
            assertThat(after.version()).isNotEqualTo(before);
            assertThat(recordsLogged(client)).isEqualTo(logged + 1);
        }
    }

    /** Leaves out the record with which each incarnation starts. */
    private static long recordsLogged(Tallystick client) {
        return client.status().value().stream()
                .mapToLong(shard -> shard.lsn() - shard.incarnation())
                .sum();
    }

    @Test
    @Tag("long")
    void requestsSentToTheWrongShardGetNoAnswerAndAScanLeavesNoShardOut() throws Exception {
        var lines = new TreeSet<String>();
        for (int shard = 0; shard < SHARDS; shard++) {
            String key = cluster.keyOn(shard, "spread");
            cluster.tally.succeed("put", key, "here");
            lines.add(key + "\there");
        }
        assertThat(cluster.tally.succeed("scan", "--prefix", "spread").lines()).containsExactlyElementsOf(lines);

        // The hosts give every connection for shard 1 to shard 0, which has none of its keys.
        int shardAt = Integer.BYTES + 1 + Short.BYTES + Topology.ID_BYTES;
        wiring.fronts.forEach(front -> front.forgeOpenings(hello -> {
            if (Bytes.i32(hello, shardAt) == 1) {
                Bytes.putI32(hello, shardAt, 0);
            }
        }));
        try {
            cluster.tally.assertFails(4, "shard 1", "get", cluster.keyOn(1, "spread"), "--timeout", "2s");
            cluster.tally.assertFails(4, "shard 1", "scan", "--prefix", "spread", "--timeout", "2s");
            cluster.tally.assertFails(4, "shard 1", "count", "--timeout", "2s");
            assertThat(cluster.tally.succeed("get", cluster.keyOn(2, "spread"))).isEqualTo("here\n");
        } finally {
            wiring.fronts.forEach(front -> front.forgeOpenings(hello -> {}));
        }
    }
}
