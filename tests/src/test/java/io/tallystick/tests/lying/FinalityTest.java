package io.tallystick.tests.lying;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.client.DeniedException;
import io.tallystick.client.LimitExceededException;
import io.tallystick.client.Mode;
import io.tallystick.client.OutcomeUnknownException;
import io.tallystick.client.Result;
import io.tallystick.client.SimulatedNetwork;
import io.tallystick.client.UnavailableException;
import io.tallystick.client.UnconfirmedException;
import io.tallystick.owner.Owner;
import io.tallystick.protocol.Lineage;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.channel.Message;
import io.tallystick.protocol.channel.Welcome;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.crypto.SigningKey;
import io.tallystick.protocol.request.Decline;
import io.tallystick.protocol.verifier.Instruction;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** R5, R9 and R13 in the client: what a caller is told of each result, and what {@code verify} says afterwards. */
class FinalityTest extends Stage {
    @Test
    void frameIsAnsweredInTwoReplies() {
        var first = get("a");
        var second = get("b");
        byte[] frame = takeFrame();
        admit(frame);
        for (var requests = Frame.requests(frame); requests.hasMore(); ) {
            assertThat(second).isNotDone();
            host.serve(line().channel, requests);
            host.begin(0);
            host.finishRequest();
            deliver(host.reply());
        }
        assertThat(List.of(first, second)).allMatch(read -> text(read.join()).equals("absent"));
    }

    @Test
    void verifyWaitsForTheEpochOfEveryEarlierCall() {
        var read = get("a");
        var verified = client.verifyAsync();
        deliver(runFrame());
        assertThat(verified).isNotDone();
        certify();
        assertThat(verified).isCompleted();
        assertThat(read.join().isFinal()).isTrue();
    }

    @Test
    void verifyThatIsAnsweredAndNeverCertifiedRunsOutOfTime() {
        put("a", "100");
        var verified = client.verifyAsync();
        deliver(runFrame());
        assertFails(verified, UnconfirmedException.class);
    }

    @Test
    void verifyThatWaitsHearsOfAnAlarm() {
        client = connect(cluster.admin, Mode.ONLINE);
        var unused = get("a");
        var verified = client.verifyAsync();
        deliver(runFrame());
        assertOutOfTurn(() -> host.tell(Instruction.CLOSE_EPOCH));
        assertViolation(verified, Violation.OUT_OF_TURN);
    }

    @Test
    void refusalIsToldAsSuch() {
        client = connect(cluster.clerk, Mode.DEFERRED);
        assertThatThrownBy(() -> honestly(get("a"))).isInstanceOf(DeniedException.class);
    }

    @Test
    void declinedReadIsNoAbsenceAndDeclinedWriteNoWrite() {
        assertFails(declined(get("a")), UnavailableException.class);
        assertFails(declined(putAsync("a", "1")), LimitExceededException.class);
    }

    @Test
    void writeThatRanOutOfTimeOnALiveChannelIsNotSentAgainAfterAFarewell() {
        var write = putAsync("a", "1");
        admit(takeFrame());
        while (!write.isDone()) {
            scheduler.advance(Duration.ofSeconds(1));
            notifyClient();
        }
        assertFails(write, OutcomeUnknownException.class);
        var read = get("a");
        scheduler.runDue();
        deliver(dismiss());
        assertThat(text(honestly(read))).isEqualTo("absent");
    }

    @Test
    void resultsOfARevokedClientAreNeverConfirmed() {
        Result<?> write = put("a", "100");
        var onlyTheClerk = cluster.file.clients().subList(1, 2);
        ClusterFile without = secondFile(onlyTheClerk);
        SigningKey shardKey = cluster.secret.shardKey(0);
        tamperWithWelcome =
                real -> Welcome.sign(shardKey, newestLine().hello, false, without, new byte[32], new Lineage());
        reconnect();
        assertThat(write.whenFinal()).isCompletedExceptionally();
        assertFails(client.verifyAsync(), UnconfirmedException.class);
    }

    @Test
    void closingLeavesNothingFinalAndCallsNoWriteUnmade() {
        Result<?> provisional = put("a", "100");
        var sent = putAsync("a", "000");
        takeFrame();
        SimulatedNetwork.abandon(client);
        assertFails(sent, OutcomeUnknownException.class);
        assertFails(provisional.whenFinal(), UnconfirmedException.class);
    }

    @Test
    void alarmOfAClustersLeaderEndsTheCallsThatItHolds() {
        client = connect(cluster.replicatedConfig(cluster.admin, 1), Mode.DEFERRED);
        var write = begin(putAsync("a", "1"));
        assertOutOfTurn(() -> host.tell(Instruction.CLOSE_EPOCH));
        assertThat(write).isDone();
        assertViolation(write, Violation.OUT_OF_TURN);
    }

    @Test
    void alarmOfALaterIncarnationLeavesEarlierWritesToBeSettled() {
        client = connect(cluster.replicatedConfig(cluster.admin, 1), Mode.DEFERRED);
        Result<?> write = put("a", "100");
        List<byte[]> log = List.copyOf(host.log);
        host = new ScriptedHost(cluster, 0).recover(log);
        assertOutOfTurn(() -> host.tell(Instruction.CLOSE_EPOCH));
        restart(log);
        assertThat(write.isFinal()).isTrue();
    }

    @Test
    void singleServersEarlierIncarnationIsARollbackAtOnce() {
        ScriptedHost earlier = host;
        host = new ScriptedHost(cluster, 0).recover(List.copyOf(host.log));
        host.certify();
        putAndCertify("a", "100");
        host = earlier;
        line().toClient.close();
        assertViolation(get("a"), Violation.ROLLBACK);
    }

    @Test
    void comingBackToTheSameLeaderIsNoRollback() {
        client = connect(cluster.replicatedConfig(cluster.admin, 1), Mode.DEFERRED);
        putAndCertify("a", "100");
        host.tell(Instruction.CLOSE).u16(line().channel);
        reconnect();
        assertThat(readText("a")).isEqualTo("100");
    }

    @Test
    void garbageBeforeTheKeyExchangeIsOnlyAWrongAddress() {
        tamperWithWelcome = real -> new byte[] {Message.WELCOME};
        assertFails(get("a"), UnavailableException.class).hasMessageContaining("not a Tallystick server");
    }

    @Test
    void strangerToAClusterIsDenied() {
        client = connect(cluster.replicatedConfig(SigningKey.generate(cluster.random), 1), Mode.DEFERRED);
        assertFails(get("a"), DeniedException.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void clientThatTheServerHasNotHeardOfIsToldWhy(boolean replicated) {
        SigningKey key = SigningKey.generate(cluster.random);
        ClusterFile newer = secondFile(List.of(Owner.administrator("new", key)));
        ClientConfig known = replicated ? cluster.replicatedConfig(key, 1) : cluster.config(key);
        client = connect(new ClientConfig(key, known.contact(), newer), Mode.DEFERRED);
        assertThatThrownBy(() -> scheduler.await(get("a")))
                .hasMessageContaining(replicated ? "has not heard of this client" : "revoked or never added");
    }

    private <T> CompletableFuture<T> declined(CompletableFuture<T> call) {
        serveFrame();
        host.tell(Instruction.DECLINE).u8(Decline.NO_ROOM.code());
        host.interpreter.decline(Decline.NO_ROOM);
        deliver(host.reply());
        return call;
    }
}
