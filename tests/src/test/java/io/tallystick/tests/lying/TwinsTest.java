package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.IntegrityViolationException;
import io.tallystick.client.Mode;
import io.tallystick.client.Result;
import io.tallystick.client.SimulatedNetwork;
import io.tallystick.client.Version;
import io.tallystick.enclave.counter.Endorser;
import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.cluster.ClusterFile;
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
    private Path state;

    @BeforeEach
    void restoreOneBackupTwice(@TempDir Path directory) {
        state = directory.resolve("client.state");
        putAndCertify("a", "100");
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

    private void writeFinalIn(Twin twin, String value) {
        writeIn(twin, value);
        certify();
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
        writeFinalIn(real, "000");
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

        handTheRealCounterTo(next);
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
        writeFinalIn(rehearsal, "666");
        writeFinalIn(real, "000");
        Line own = line();
        succeed(rehearsal);
        own.toClient.close();
        assertViolation(get("a"), Violation.ROLLBACK);
    }

    @Test
    void successorOfATwinDoesNotMakeAWriteFinal() {
        writeFinalIn(rehearsal, "666");
        Result<Version> write = writeIn(real, "000");
        succeed(rehearsal);
        reconnect();
        assertUnconfirmed(write.whenFinal(), true);
    }

    @Test
    void ownSuccessorHoldsBoth() {
        writeFinalIn(real, "050");
        Result<Version> write = put("a", "000");
        succeed(real);
        reconnect();
        assertThat(write.isFinal()).isTrue();
        assertThat(readText("a")).isEqualTo("000");
    }

    @Test
    void stateFileTellsTwinsApart() throws IOException {
        writeFinalIn(rehearsal, "666");

        writeAndRemember(real, cluster.file, 1, state);

        use(rehearsal);
        assertViolation(connect(cluster.file, state).getAsync(bytes("a")), Violation.ROLLBACK);
    }

    @Test
    void clientsOfTwinsCanShareAStateFile() throws IOException {
        for (Twin twin : List.of(real, real, rehearsal, real)) {
            use(twin);
            client = connect(twin.file, state);
            Result<Version> write = putAndCertify("a", "000");
            assertThat(write.isFinal()).isTrue();
            SimulatedNetwork.saveState(client, state);
        }
        assertThat(state).content().hasLineCount(3);
    }

    /** A client of protocol 1 shares the file, and adds such a line. */
    @Test
    void laterLineWithoutAHashDoesNotUnbindTheTwin() throws IOException {
        Path later = state.resolveSibling("later.state");
        writeAndRemember(rehearsal, cluster.file, 3, state.resolveSibling("other.state"));
        writeAndRemember(real, cluster.file, 1, state);
        writeAndRemember(real, cluster.file, 1, later);
        Files.writeString(state, Files.readAllLines(later).get(1).replaceAll(":\\w+", "") + "\n", APPEND);

        use(rehearsal);
        assertViolation(connect(cluster.file, state).getAsync(bytes("a")), Violation.ROLLBACK);
    }

    @Test
    void rehearsalThatSharesAStateFileRaisesNoAlarmAgainstTheRealStore() throws IOException {
        writeAndRemember(real, cluster.file, 1, state);
        writeAndRemember(rehearsal, rehearsal.file, 3, state);
        use(real);
        client = connect(cluster.file, state);
        assertThat(readText("a")).isEqualTo("000");
    }

    /** The owner asks a new node's endorser for its key, and the host has a twin's answer. */
    @Test
    void twinsEndorserDoesNotBringItsMarkIntoThisCounter() throws IOException {
        writeFinalIn(rehearsal, "666");
        handTheRealCounterTo(rehearsal.endorser);
        assertThat(rehearsal.endorser.logHead(0)).isEqualTo(real.endorser.logHead(0));
    }

    private void writeAndRemember(Twin twin, ClusterFile held, int writes, Path stateFile) throws IOException {
        use(twin);
        client = connect(held, stateFile);
        for (int i = 0; i < writes; i++) {
            put("a", "000");
        }
        certify();
        SimulatedNetwork.saveState(client, stateFile);
    }

    private void handTheRealCounterTo(Endorser next) throws IOException {
        var first = EndorserSet.first(real.file.topology());
        var succession = Succession.sign(cluster.owner, first, List.of(next.publicKey()));
        List<byte[]> finalStates = List.of(real.endorser.finalizeState(succession));
        assertThat(next.initialize(succession, finalStates)).isTrue();
    }
}
