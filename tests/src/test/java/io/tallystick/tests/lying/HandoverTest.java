package io.tallystick.tests.lying;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.enclave.counter.Endorser;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.counter.EndorserSet;
import io.tallystick.protocol.counter.Succession;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.tests.support.TestCluster;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** R17: however the host shuffles old and new endorsers, there is one counter, and it forgets nothing. */
class HandoverTest extends Stage {
    private final List<byte[]> states = new ArrayList<>();
    /** The first set is 0, 1 and 2. The others belong to no set yet. */
    private final List<Endorser> all = new ArrayList<>();

    private EndorserSet first;

    @BeforeEach
    void makeAWriteFinal() {
        setUp(new TestCluster(1, 3, 1));
        put("a", "100");
        certify();
        first = EndorserSet.first(cluster.file.topology());
        states.addAll(cluster.endorserStates);
        for (int i = 0; i < 7; i++) {
            if (i >= 3) {
                states.add(Endorser.newState(1, cluster.random));
            }
            all.add(restart(i));
        }
    }

    @Test
    void servingVerifierGoesOnWithEachNewSet() throws IOException {
        Succession succession = handOver(first, List.of(0, 1), 0, 3, 4);
        assertThat(certifiesWith(3, 4)).isTrue();
        handOver(succession.to(), List.of(3, 4), 4, 5, 6);
        assertThat(certifiesWith(5, 6)).isTrue();
        assertThat(certifiesWith(0, 3, 4)).isFalse();
    }

    @Test
    void newSetKeepsTheOldOnesPositionAndPromise() throws IOException {
        List<byte[]> shorter = host.log.subList(0, 1);
        handOver(first, List.of(0, 1), 3, 4, 5);
        host = new ScriptedHost(cluster, 0);
        assertThat(host.show(Instruction.PROMISED, from(host.start(1), 3, 4)).done())
                .isFalse();
        assertThat(host.show(Instruction.PROMISED, from(host.claim(2), 3, 4)).done())
                .isTrue();
        shorter.forEach(host::replay);
        assertCaught(Violation.ROLLBACK, host::resume);
    }

    /** Endorser 0 heard a start that the majority did not promise the era to. */
    @Test
    void eraIsNotPromisedAgainByTheNewSet() throws IOException {
        var loser = new ScriptedHost(cluster, 0);
        byte[] request = loser.start(2);
        from(request, 0, 3);
        from(new ScriptedHost(cluster, 0).start(2), 1, 2);
        handOver(first, List.of(0, 1), 0, 3, 4);
        assertThat(loser.show(Instruction.PROMISED, from(request, 0, 3)).done()).isFalse();
    }

    @Test
    void oldSetGrantsNothingOnceAMajorityHasStopped() throws IOException {
        Succession succession = sign(first, 3, 4, 5);
        testaments(succession, List.of(0, 1));
        assertThat(certifiesWith(0, 1, 2)).isFalse();
    }

    @Test
    void restOfTheOldSetAndPartOfTheNewAreNoMajority() throws IOException {
        handOver(first, List.of(0, 1), 0, 3, 4);
        assertThat(certifiesWith(0, 2)).isFalse();
    }

    @Test
    void endorsersThatHaveNotJoinedAreNotCounted() throws IOException {
        Succession succession = sign(first, 3, 4, 5);
        assertThat(all.get(3).inherit(succession, testaments(succession, List.of(0, 1))))
                .isTrue();
        assertThat(certifiesWith(3, 4, 5)).isFalse();
    }

    @Test
    void minorityOfTestamentsDoesNotStartTheNewSet() throws IOException {
        Succession succession = sign(first, 3, 4, 5);
        assertThat(all.get(3).inherit(succession, testaments(succession, List.of(0, 0, 4, 6))))
                .isFalse();
    }

    @Test
    void oldSetHasOneSuccessor() throws IOException {
        Succession one = sign(first, 3, 4, 5);
        Succession other = sign(first, 4, 5, 6);
        List<byte[]> forOne = testaments(one, List.of(0, 1));
        assertThat(all.get(6).inherit(other, testaments(other, List.of(0, 1, 2))))
                .isFalse();
        assertThat(all.get(6).inherit(other, forOne)).isFalse();
        assertThat(all.get(6).inherit(one, forOne)).as("not a member").isFalse();
        assertThat(all.get(3).inherit(one, testaments(one, List.of(0, 1))))
                .as("asked again")
                .isTrue();
    }

    @Test
    void endorserThatHasJoinedDoesNotStopForTheOldSetsOtherSuccessor() throws IOException {
        handOver(first, List.of(0, 1), 0, 1, 3);
        assertThat(testaments(sign(first, 4, 5, 6), List.of(0, 1))).allMatch(testament -> testament.length == 0);
        assertThat(certifiesWith(0, 1)).isTrue();
    }

    @Test
    void endorserDoesNotStopForASetThatItIsNotIn() throws IOException {
        assertThat(all.get(3).bequeath(sign(first, 4, 5, 6))).isEmpty();
        assertThat(all.get(0).bequeath(sign(first.next(first.members()), 4, 5, 6)))
                .isEmpty();
    }

    @Test
    void successionThatTheOwnerDidNotSign() throws IOException {
        Succession forged = Succession.sign(cluster.admin, first, keys(3, 4, 5));
        assertThat(testaments(forged, List.of(0, 1, 2))).allMatch(testament -> testament.length == 0);
        assertThat(certifiesWith(0, 1)).isTrue();
    }

    @Test
    void testamentWithAnyByteChanged() throws IOException {
        Succession succession = sign(first, 3, 4, 5);
        List<byte[]> honest = testaments(succession, List.of(0, 1));
        for (int at = 0; at < honest.get(1).length; at++) {
            byte[] changed = honest.get(1).clone();
            changed[at] ^= 1;
            assertThat(all.get(3).inherit(succession, List.of(honest.get(0), changed)))
                    .isFalse();
        }
    }

    @Test
    void endorserIsNotBroughtBackToASetThatItHasLeft() throws IOException {
        Succession succession = sign(first, 3, 4, 5);
        List<byte[]> testaments = testaments(succession, List.of(0, 1));
        for (int member : List.of(3, 4)) {
            all.get(member).inherit(succession, testaments);
        }
        testaments(sign(succession.to(), 0, 1, 6), List.of(3, 4));
        for (int member : List.of(3, 4)) {
            assertThat(all.get(member).inherit(succession, testaments)).isFalse();
        }
        assertThat(certifiesWith(3, 4)).isFalse();
    }

    @Test
    void latecomerJoinsFromAnyMemberOfTheNewSet() throws IOException {
        Succession succession = sign(first, 3, 4, 5);
        all.get(3).inherit(succession, testaments(succession, List.of(0, 1)));
        assertThat(all.get(4).inherit(succession, testaments(succession, List.of(3))))
                .isTrue();
        assertThat(certifiesWith(3, 4)).isTrue();
        assertThat(all.get(4).mark(0).position().lsn()).isEqualTo(2);
    }

    @Test
    void laterSetOfAnotherGenerationIsNotCounted() throws IOException {
        handOver(EndorserSet.first(cluster.file.topology().inGeneration(2, keys(3))), List.of(3), 4, 5, 6);
        assertThat(certifiesWith(4, 5, 6)).isFalse();
    }

    /** Each is restarted from what it saved, so a state that was not saved before its answer shows. */
    private List<byte[]> testaments(Succession succession, List<Integer> endorsers) throws IOException {
        var testaments = new ArrayList<byte[]>();
        for (int endorser : endorsers) {
            testaments.add(all.get(endorser).bequeath(Succession.parse(succession.bytes())));
            all.set(endorser, restart(endorser));
        }
        return testaments;
    }

    private Succession handOver(EndorserSet from, List<Integer> testators, int... members) throws IOException {
        Succession succession = sign(from, members);
        List<byte[]> testaments = testaments(succession, testators);
        for (int member : members) {
            assertThat(all.get(member).inherit(succession, testaments)).isTrue();
            all.set(member, restart(member));
        }
        return succession;
    }

    private boolean certifiesWith(int... endorsers) {
        host.endEpoch();
        return host.show(Instruction.CERTIFY, from(host.beginRound(), endorsers))
                .done();
    }

    private List<byte[]> from(byte[] request, int... endorsers) {
        return IntStream.of(endorsers)
                .mapToObj(endorser -> TestCluster.ask(all.get(endorser), request))
                .toList();
    }

    private Succession sign(EndorserSet from, int... members) {
        return Succession.sign(cluster.owner, from, keys(members));
    }

    private List<PublicKey> keys(int... endorsers) {
        return IntStream.of(endorsers)
                .mapToObj(endorser -> all.get(endorser).publicKey())
                .toList();
    }

    private Endorser restart(int index) {
        return new Endorser(cluster.secret, states.get(index), state -> states.set(index, state));
    }
}
