package io.tallystick.tests.lying;

import static io.tallystick.tests.lying.ScriptedHost.endOf;
import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.DeniedException;
import io.tallystick.client.IntegrityViolationException;
import io.tallystick.client.Mode;
import io.tallystick.client.Receipt;
import io.tallystick.client.Tallystick;
import io.tallystick.client.UnavailableException;
import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.channel.Alarm;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.crypto.Hmac;
import io.tallystick.protocol.crypto.SigningKey;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.tests.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** R14: only the owner can go back past the counter, only to the state that it signed for, and clients are told. */
class GenerationTest extends Stage {
    /** The genesis and a=100. The first generation went on to a=050, which was final too. */
    private List<byte[]> backup;

    private ScriptedHost first;
    private ClusterFile second;

    @BeforeEach
    void backUpAndGoOn() {
        putAndCertify("a", "100");
        backup = List.copyOf(host.log);
        putAndCertify("a", "050");
        first = host;
        second = cluster.beginGeneration(2, cluster.file.clients().subList(0, 1));
    }

    @Test
    void restoredStateIsServedUnderTheNewFileWithNewVersions() {
        restore();
        client = connectUnder(second);
        assertThat(readText("a")).isEqualTo("100");
        assertThat(put("a", "1").value().toString()).startsWith("2.1.");
        assertThat(honestly(client.statusAsync()).value().get(0).clusterFileVersion())
                .isEqualTo(2);
        assertFails(connect(cluster.clerk, Mode.DEFERRED).getAsync(bytes("b")), DeniedException.class);
    }

    @Test
    void clientThatSawMoreIsTold() {
        restore();
        reconnect();
        assertFails(get("a"), IntegrityViolationException.class)
                .hasMessageContainingAll("saw record 1.1.3", "generation 2");
    }

    @Test
    void clientThatSawNoMoreGoesOnUnderItsOldFile() {
        restore();
        client = connect(cluster.admin, Mode.DEFERRED);
        assertThat(readText("a")).isEqualTo("100");
    }

    @Test
    void oldFileGetsNoReceiptAndIsToldWhyAtOnce() {
        restore();
        client = connect(cluster.admin, Mode.DEFERRED);
        var read = client.receipts().getAsync(bytes("a"));
        answerAndCertify();
        deliver(runFrame());
        assertThat(line().frames).isEmpty();
        assertFails(read, UnavailableException.class).hasMessageContaining("earlier generation");
    }

    @Test
    void oldGenerationServedToAClientOfTheNew() {
        restore();
        host = first;
        assertViolation(connectUnder(second).getAsync(bytes("a")), Violation.ROLLBACK);
    }

    @Test
    void anotherGenerationOfTheSameNumberServedToAClient() {
        restore();
        ClusterFile twin = cluster.beginGeneration(2, second.clients());
        assertViolation(connectUnder(twin).getAsync(bytes("a")), Violation.ROLLBACK);
    }

    @Test
    void receiptOfAnotherGenerationOfTheSameNumberIsKnownAsSuch(@TempDir Path directory) throws IOException {
        restore();
        client = connectUnder(second);
        var read = client.receipts().getAsync(bytes("a"));
        answerAndCertify();
        String json = honestly(read).receipt().toJson();
        Path own = Files.write(directory.resolve("own"), second.bytes());
        ClusterFile other = cluster.beginGeneration(2, second.clients());
        Path twin = Files.write(directory.resolve("twin"), other.bytes());
        assertThat(Receipt.check(json, own).isOfSameGeneration()).isTrue();
        assertThat(Receipt.check(json, twin).isOfSameGeneration()).isFalse();
    }

    @Test
    void oldGenerationsAlarmMeansNothingToAClientOfTheNew() {
        Alarm old = assertOutOfTurn(() -> host.tell(Instruction.END_CHECKPOINT));
        restore();
        tamperWithWelcome = welcome -> old.message();
        assertFails(connectUnder(second).getAsync(bytes("a")), UnavailableException.class);
    }

    @Test
    void generationBegunWithoutTheOwner() {
        replay(backup);
        assertCaught(Violation.UNSIGNED_GENESIS, host::resume);
    }

    @Test
    void shorterOrLongerStateThanTheOwnerSignedFor() {
        for (List<byte[]> shown : List.of(backup.subList(0, 1), List.copyOf(first.log))) {
            assertUnsigned(cluster.signGenesis(replay(shown), second, endOf(backup)));
        }
    }

    @Test
    void otherHistoryAtThePositionThatTheOwnerSignedFor() {
        var meant = new LogHead(endOf(backup).position(), new byte[Hmac.TAG_BYTES]);
        assertUnsigned(cluster.signGenesis(replay(backup), second, meant));
    }

    @Test
    void dataOfALaterGenerationThanTheCurrentFile() {
        var third = second.topology().inGeneration(3, second.topology().endorsers());
        ClusterFile later = ClusterFile.sign(cluster.owner, 3, third, List.of());
        newHost().clusterFile = later.bytes();
        host.current = second;
        assertCaught(Violation.ROLLBACK, host::takePromise);
    }

    @Test
    void oldGenerationThatDoesNotKnowTheClientIsNoMereDenial() {
        var added = configUnder(second, SigningKey.generate(cluster.random));
        assertViolation(connect(added, Mode.DEFERRED).getAsync(bytes("a")), Violation.ROLLBACK);
    }

    @Test
    void otherGrantsThanTheOwnerSignedFor() {
        ClusterFile meant = second;
        second = ClusterFile.sign(cluster.owner, 3, meant.topology(), cluster.file.clients());
        assertUnsigned(cluster.signGenesis(replay(backup), meant, endOf(backup)));
    }

    @Test
    void signatureOfAnEarlierAttempt() {
        byte[] signature = cluster.signGenesis(replay(backup), second, endOf(backup));
        replay(backup);
        assertUnsigned(signature);
    }

    @Test
    void oldDataOnceTheGenerationHasBegun() {
        restore();
        Alarm alarm = assertCaught(Violation.ROLLBACK, () -> replay(backup));
        assertThat(alarm.description()).contains("from generation 1", "from generation 2");
    }

    @Test
    void generationThatDoesNotRise() {
        second = cluster.beginGeneration(1, second.clients());
        Alarm alarm = assertCaught(Violation.ROLLBACK, () -> replay(backup));
        assertThat(alarm.description()).contains("another generation 1");
    }

    @Test
    void currentFileThatTheOwnerDidNotSign() {
        newHost().current = new TestCluster(1, 1, 2).file;
        assertCaught(Violation.BAD_CLUSTER_FILE, () -> host.start(1));
    }

    @Test
    void falseStateUnderATrueSignatureIsNeverCertified() {
        byte[] request = replay(backup);
        host.falsify("a", "999");
        host.genesis(cluster.signGenesis(request, second, endOf(backup)));
        assertCaught(Violation.EPOCH_UNBALANCED, host::certify);
    }

    private void assertUnsigned(byte[] signature) {
        assertCaught(Violation.UNSIGNED_GENESIS, () -> host.genesis(signature));
    }

    private void restore() {
        newHost().restore(second, backup);
    }

    /** Starts a verifier in the second generation, and returns its request to the counter. */
    private byte[] replay(List<byte[]> records) {
        newHost().current = second;
        return host.startAndReplay(records);
    }

    private Tallystick connectUnder(ClusterFile file) {
        return connect(configUnder(file, cluster.admin), Mode.DEFERRED);
    }
}
