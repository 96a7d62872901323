package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.IntegrityViolationException;
import io.tallystick.client.Mode;
import io.tallystick.client.Result;
import io.tallystick.client.SimulatedNetwork;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Version;
import io.tallystick.enclave.counter.Endorser;
import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.Contact;
import io.tallystick.protocol.counter.EndorserSet;
import io.tallystick.protocol.counter.Succession;
import io.tallystick.protocol.verifier.CheckpointSeal;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.tests.lying.ScriptedHost.Checkpoint;
import io.tallystick.tests.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** R14: two generations of one number, as from restoring one backup twice, are never taken for each other. */
class TwinsTest extends Stage {
    /** A restored shard, serving, with its counter and the checkpoint that its generation starts from. */
    private record Twin(ClusterFile file, ScriptedHost host, Endorser endorser, Checkpoint first) {}

    private Twin rehearsal;
    private Twin real;

    @BeforeEach
    void restoreOneBackupTwice() {
        put("a", "100");
        certify();
        List<byte[]> backup = List.copyOf(host.log);
        rehearsal = restore(backup);
        real = restore(backup);
    }

    private Twin restore(List<byte[]> backup) {
        ClusterFile file = cluster.beginGeneration(2, cluster.file.clients());
        newHost().restore(file, backup);
        return new Twin(file, host, cluster.endorsers.get(0), host.checkpoint());
    }

    /** Goes on from a checkpoint in a third generation, and restarts that from its own. */
    private void succeed(Twin twin) {
        use(twin);
        Checkpoint end = host.checkpoint();
        ClusterFile third = cluster.beginGeneration(3, cluster.file.clients());
        newHost().current = third;
        byte[] request = host.follow(end).promote();
        host.genesis(cluster.signGenesis(request, third, new CheckpointSeal(end.seal()).logHead()));
        host.certify();
        Checkpoint first = host.checkpoint();
        newHost().current = third;
        host.follow(first).promote();
        host.resume();
        host.certify();
    }

    private void use(Twin twin) {
        host = twin.host;
        cluster.endorsers.set(0, twin.endorser);
    }

    private void startAgain(Twin twin) {
        use(twin);
        newHost().current = twin.file;
        host.follow(twin.first);
    }

    /** A client with the first generation's file, which follows the owner into any later one. */
    private Result<Version> writeIn(Twin twin, String value) {
        use(twin);
        client = connect(cluster.admin, Mode.DEFERRED);
        return put("a", value);
    }

    @Test
    void recordOfATwinDoesNotReplay() {
        writeIn(rehearsal, "666");
        startAgain(real);
        List<byte[]> log = rehearsal.host.log;
        assertCaught(Violation.BROKEN_CHAIN, () -> host.replay(log.get(log.size() - 1)));
    }

    @Test
    void twinCannotMoveTheCounterPastFinalWrites() {
        writeIn(real, "000");
        certify();
        LogHead certified = real.endorser.logHead(0);
        long promised = real.endorser.promisedEra(0);

        for (byte[] request : laterRequestsOfTheRehearsal()) {
            assertThat(TestCluster.ask(real.endorser, request)).isEmpty();
        }
        assertThat(real.endorser.logHead(0)).isEqualTo(certified);
        assertThat(real.endorser.promisedEra(0)).isEqualTo(promised);
    }

    @Test
    void twinCannotMoveALaterSetBeforeOrAfterItJoins() throws IOException {
        var next = new Endorser(cluster.secret, Endorser.newState(1, cluster.random), state -> {});
        List<byte[]> requests = laterRequestsOfTheRehearsal();
        assertThat(next.answer(requests)).allMatch(answer -> answer.length == 0);

        var succession =
                Succession.sign(cluster.owner, EndorserSet.first(real.file.topology()), List.of(next.publicKey()));
        assertThat(next.initialize(succession, List.of(real.endorser.finalizeState(succession))))
                .isTrue();
        assertThat(next.answer(requests)).allMatch(answer -> answer.length == 0);
        assertThat(next.logHead(0)).isEqualTo(real.endorser.logHead(0));
    }

    /** A promise and an advance, in a far later incarnation. */
    private List<byte[]> laterRequestsOfTheRehearsal() {
        startAgain(rehearsal);
        byte[] promise = host.claim(1000);
        host.show(Instruction.PROMISED, cluster.askEndorsers(promise));
        host.resume();
        host.endEpoch();
        return List.of(promise, host.beginRound());
    }

    @Test
    void twinsEpochsDoNotCertifyALie() {
        use(real);
        client = connect(cluster.admin, Mode.ONLINE);
        var read = begin(get("a"));
        host.step(host.cells.get("a").withValue("999"));
        deliver(host.reply());

        use(rehearsal);
        reconnect();
        assertFails(read, IntegrityViolationException.class).hasMessageContaining("another generation 2");
    }

    @Test
    void successorOfATwinDoesNotHoldWhatWasFinal() {
        writeIn(rehearsal, "666");
        certify();
        writeIn(real, "000");
        certify();
        Line own = line();
        succeed(rehearsal);
        own.toClient.close();
        assertViolation(get("a"), Violation.ROLLBACK);
    }

    @Test
    void successorOfATwinDoesNotMakeAWriteFinal() {
        writeIn(rehearsal, "666");
        certify();
        Result<Version> write = writeIn(real, "000");
        succeed(rehearsal);
        reconnect();
        assertUnconfirmed(write.whenFinal(), true);
    }

    @Test
    void ownSuccessorHoldsBoth() {
        writeIn(real, "050");
        certify();
        Result<Version> write = put("a", "000");
        succeed(real);
        reconnect();
        assertThat(write.isFinal()).isTrue();
        assertThat(text(honestly(get("a")))).isEqualTo("000");
    }

    @Test
    void stateFileTellsTwinsApart(@TempDir Path directory) throws IOException {
        Path state = directory.resolve("client.state");
        writeIn(rehearsal, "666");
        certify();

        writeAndRemember(real, cluster.file, 1, state);

        use(rehearsal);
        assertViolation(connect(cluster.file, state).getAsync(bytes("a")), Violation.ROLLBACK);
    }

    @Test
    void clientsOfTwinsCanShareAStateFile(@TempDir Path directory) throws IOException {
        Path state = directory.resolve("client.state");
        for (Twin twin : List.of(real, real, rehearsal, real)) {
            use(twin);
            client = connect(twin.file, state);
            Result<Version> write = put("a", "000");
            certify();
            assertThat(write.isFinal()).isTrue();
            SimulatedNetwork.saveState(client, state);
        }
        assertThat(state).content().hasLineCount(3);
    }

    /** A client of protocol 1 shares the file, and adds such a line. */
    @Test
    void laterLineWithoutAHashDoesNotUnbindTheTwin(@TempDir Path directory) throws IOException {
        Path state = directory.resolve("client.state");
        Path later = directory.resolve("later.state");
        writeAndRemember(rehearsal, cluster.file, 3, directory.resolve("other.state"));
        writeAndRemember(real, cluster.file, 1, state);
        writeAndRemember(real, cluster.file, 1, later);
        Files.writeString(state, Files.readAllLines(later).get(1).replaceAll(":\\w+", "") + "\n", APPEND);

        use(rehearsal);
        assertViolation(connect(cluster.file, state).getAsync(bytes("a")), Violation.ROLLBACK);
    }

    @Test
    void rehearsalThatSharesAStateFileRaisesNoAlarmAgainstTheRealStore(@TempDir Path directory) throws IOException {
        Path state = directory.resolve("client.state");
        writeAndRemember(real, cluster.file, 1, state);
        writeAndRemember(rehearsal, rehearsal.file, 3, state);
        use(real);
        client = connect(cluster.file, state);
        assertThat(text(honestly(get("a")))).isEqualTo("000");
    }

    /** The owner asks a new node's endorser for its key, and the host has a twin's answer. */
    @Test
    void twinsEndorserDoesNotBringItsMarkIntoThisCounter() throws IOException {
        writeIn(rehearsal, "666");
        certify();
        var succession = Succession.sign(
                cluster.owner, EndorserSet.first(real.file.topology()), List.of(rehearsal.endorser.publicKey()));
        assertThat(rehearsal.endorser.initialize(succession, List.of(real.endorser.finalizeState(succession))))
                .isTrue();
        assertThat(rehearsal.endorser.logHead(0)).isEqualTo(real.endorser.logHead(0));
    }

    private void writeAndRemember(Twin twin, ClusterFile held, int writes, Path state) throws IOException {
        use(twin);
        client = connect(held, state);
        for (int i = 0; i < writes; i++) {
            put("a", "000");
        }
        certify();
        SimulatedNetwork.saveState(client, state);
    }

    private Tallystick connect(ClusterFile file, Path state) {
        return connect(new ClientConfig(cluster.admin, Contact.plain("simulated", 0), file), state);
    }
}
