package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Entry;
import io.tallystick.client.Mode;
import io.tallystick.client.OutcomeUnknownException;
import io.tallystick.client.Result;
import io.tallystick.client.SimulatedNetwork;
import io.tallystick.client.Tallystick;
import io.tallystick.client.UnavailableException;
import io.tallystick.client.Version;
import io.tallystick.owner.Owner;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.channel.Goodbye;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.crypto.SigningKey;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.tests.support.TestCluster;
import io.tallystick.tests.support.Wires;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** R12 for a follower, which replays first and asks the counter afterwards; and what a leader that is deposed can do. */
class PromotionTest extends Stage {
    private ScriptedHost leader;

    @BeforeEach
    void writeToAReplicatedShard() {
        setUp(new TestCluster(1, 3, 1));
        client = connect(cluster.replicatedConfig(cluster.admin, 1), Mode.DEFERRED);
        putAndCertify("a", "100");
        leader = host;
    }

    @Test
    void followerTakesOverWithWritesThatWereNotFinalYet() {
        Result<Version> write = put("a", "000");
        takeOver(leader.log);
        reconnect();
        assertThat(write.isFinal()).isTrue();
        assertThat(readText("a")).isEqualTo("000");
    }

    @Test
    void followerThatLacksAFinalRecord() {
        follow(leader.log.subList(0, 1)).promote();
        assertCaught(Violation.ROLLBACK, host::resume);
    }

    @Test
    void followerThatReplayedACopyOfTheWholeCluster() {
        put("b", "1");
        List<byte[]> copy = leader.log;
        setUp(new TestCluster(1, 3, 1));
        putAndCertify("a", "999");
        follow(copy);
        assertCaught(Violation.ROLLBACK, host::promote);
    }

    /** Otherwise a long enough tail would hide the record whose tag gives another history away. */
    @Test
    void followerTooFarPastTheCounterMustStartAgain() {
        for (int i = 0; i < 1 << 14; i++) {
            put("a", "000");
        }
        follow(leader.log);
        assertThat(host.isPromisedBy(cluster.askEndorsers(host.claim(2)))).isFalse();
        assertOutOfTurn(host::resume);

        follow(leader.log.subList(0, leader.log.size() - 1)).promote();
        host.resume();
        assertThat(host.log).hasSameSizeAs(leader.log);
    }

    @Test
    void startWithoutAPromise() {
        follow(leader.log.subList(0, 1)).claim(2);
        assertOutOfTurn(host::resume);
    }

    @Test
    void promiseUsedForAnotherIncarnation() {
        follow(leader.log).promote();
        host.claim(9);
        assertOutOfTurn(host::resume);
    }

    @Test
    void fencedLeaderClaimsANewIncarnationAndGoesOn() {
        assertOutOfTurn(() -> host.claim(9));
    }

    @Test
    void claimOrPromiseInsideARecord() {
        follow(List.of()).beginReplay(leader.log.get(0));
        assertOutOfTurn(() -> host.claim(2));
        byte[] request = follow(List.of()).claim(2);
        host.beginReplay(leader.log.get(0));
        assertOutOfTurn(() -> host.show(Instruction.PROMISED, cluster.askEndorsers(request)));
    }

    @Test
    void checkpointOfAShardThatTheOwnerNeverBegan() {
        follow(List.of());
        assertOutOfTurn(() -> host.tell(Instruction.BEGIN_CHECKPOINT));
    }

    @Test
    void deposedLeaderThatGoesOnAnsweringMakesNothingFinal() {
        takeOver(leader.log);
        host = leader;
        Result<Optional<Entry>> stale = honestly(get("a"));
        host.endEpoch();
        assertThat(host.runRound()).isFalse();
        notifyClient();
        assertThat(stale.isFinal()).isFalse();
    }

    @Test
    void deposedLeaderIsUnavailableToAClientThatHasSeenItsSuccessor() {
        seeASuccessor();
        CompletableFuture<?> read = readFromTheDeposedLeader();
        deliver(runFrame());
        host.endEpoch();
        host.runRound();
        notifyClient();
        assertFails(read, UnavailableException.class);
    }

    @Test
    void earlierIncarnationThatCanCertifyHadItsCounterRolledBack() {
        List<byte[]> oldStates = List.copyOf(cluster.endorserStates);
        seeASuccessor();
        restartEndorsers(oldStates);
        CompletableFuture<?> read = readFromTheDeposedLeader();
        deliver(runFrame());
        assertThat(read).isNotDone();
        certify();
        assertViolation(read, Violation.ROLLBACK);
    }

    @Test
    void writeThatWasDismissedIsSentToTheNextLeader() {
        CompletableFuture<Result<Version>> write = putAsync("b", "1");
        assertThat(admit(takeFrame())).isTrue();
        byte[] farewell = dismiss();
        takeOver(leader.log);
        deliver(farewell);
        honestly(write);
        assertThat(honestly(client.statusAsync()).value().get(0).keys()).isEqualTo(2);
    }

    @Test
    void writeRunAfterItsFarewell() {
        var unused = putAsync("b", "1");
        assertThat(admit(takeFrame())).isTrue();
        int channel = line().channel;
        dismiss();
        assertOutOfTurn(() -> host.tell(Instruction.SERVE).u16(channel));
    }

    @Test
    void farewellInTheMiddleOfAWrite() {
        var unused = begin(putAsync("b", "1"));
        assertOutOfTurn(this::dismiss);
    }

    /** If the client believed it, the write would be applied twice. */
    @Test
    void farewellInPlaceOfTheReplyToAWrite() {
        CompletableFuture<?> write = putAsync("b", "1");
        runFrame();
        deliver(dismiss());
        assertViolation(write, Violation.FORGED_REPLY);
    }

    @Test
    void alarmEndsWhatItsIncarnationSaidButNotTheClient() {
        Result<Version> suspect = put("a", "000");
        List<byte[]> log = List.copyOf(leader.log);
        assertOutOfTurn(() -> host.tell(Instruction.CLOSE_EPOCH));
        assertNeverFinal(suspect, Violation.OUT_OF_TURN);
        takeOver(log);
        assertThat(readText("a")).isEqualTo("000");
    }

    @Test
    void promisesBeforeAnyClaim() {
        byte[] others = follow(leader.log).claim(2);
        follow(leader.log);
        assertOutOfTurn(() -> host.show(Instruction.PROMISED, cluster.askEndorsers(others)));
    }

    /** The old leader may have applied it, so sending it on would apply it twice. */
    @Test
    void writeInFlightToASilentLeaderIsNotSentToItsSuccessor() {
        client = connect(cluster.replicatedConfig(cluster.admin, 2), Mode.DEFERRED);
        CompletableFuture<?> write = putAsync("b", "1");
        runFrame();
        takeOver(leader.log);
        scheduler.advance(Duration.ofSeconds(2));
        assertThat(line().at).isSameAs(host);
        assertThat(line().frames).isEmpty();
        assertFails(write, OutcomeUnknownException.class);
    }

    /** Its caller has been told that the outcome is unknown, and may have read the key since. */
    @Test
    void writeThatTimedOutIsNotSentAgainAfterAFarewell() {
        CompletableFuture<?> write = putAsync("b", "1");
        assertThat(admit(takeFrame())).isTrue();
        scheduler.advance(Duration.ofSeconds(20));
        notifyClient();
        assertFails(write, OutcomeUnknownException.class);
        byte[] farewell = dismiss();
        takeOver(leader.log);
        deliver(farewell);
        assertThat(readText("b")).isEqualTo("absent");
    }

    @Test
    void farewellFromADeposedLeaderIsNoRollback() {
        seeASuccessor();
        CompletableFuture<?> read = readFromTheDeposedLeader();
        deliver(dismiss());
        assertFails(read, UnavailableException.class);
    }

    @Test
    void leaderThatHasNotHeardOfANewClientDoesNotDenyIt() {
        SigningKey key = SigningKey.generate(cluster.random);
        ClusterFile newer = secondFile(List.of(Owner.administrator("new", key)));
        client = connect(new ClientConfig(key, cluster.replicatedConfig(key, 1).contact(), newer), Mode.DEFERRED);
        assertFails(get("a"), UnavailableException.class);
    }

    @Test
    void clientWithoutTlsIsNotSentToAHostThatItDoesNotKnow() {
        var dialled = new HashSet<Address>();
        Tallystick led = SimulatedNetwork.clientOfMany(
                cluster.replicatedConfig(cluster.admin, 1),
                Mode.DEFERRED,
                scheduler,
                address -> (shard, toClient) -> {
                    dialled.add(address);
                    var next = new Address(address.port() == 0 ? "simulated" : "elsewhere", 7);
                    toClient.send(Goodbye.of("it does not lead", next));
                    return Wires.of(message -> {}, () -> {});
                },
                () -> 0,
                cluster.random);
        assertFails(led.getAsync(bytes("a")), UnavailableException.class);
        assertThat(dialled).containsExactlyInAnyOrder(new Address("simulated", 0), new Address("simulated", 7));
    }

    private ScriptedHost follow(List<byte[]> records) {
        newHost().follow();
        records.forEach(host::replay);
        return host;
    }

    private void takeOver(List<byte[]> records) {
        follow(records).promote();
        host.resume();
        host.certify();
    }

    private void seeASuccessor() {
        leader.tell(Instruction.CLOSE).u16(line().channel);
        takeOver(leader.log);
        reconnect();
        putAndCertify("a", "000");
    }

    /** Starts a read, and makes the client reconnect to the old leader, which it then probes. */
    private CompletableFuture<?> readFromTheDeposedLeader() {
        host = leader;
        CompletableFuture<?> read = get("a");
        line().toClient.close();
        scheduler.advance(Duration.ofMillis(100));
        return read;
    }
}
