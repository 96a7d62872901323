package io.tallystick.tests.lying;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.enclave.counter.Endorser;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.counter.EndorserSet;
import io.tallystick.protocol.counter.Succession;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.tests.support.TestCluster;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** R17: however the host shuffles seven old and new endorsers, there is one counter, and it forgets nothing. */
class HandoverTest extends Stage {
    private final List<byte[]> states = new ArrayList<>();
    /** The first set is 0, 1 and 2. The others belong to no set yet. */
    private final List<Endorser> all = new ArrayList<>();

    private EndorserSet first;
    /** From the first set to 3, 4 and 5. The owner has signed it, and no endorser has seen it yet. */
    private Succession toNewSet;

    @BeforeEach
    void makeAWriteFinal() {
        setUp(new TestCluster(1, 3, 1));
        putAndCertify("a", "100");
        first = EndorserSet.first(cluster.file.topology());
        states.addAll(cluster.endorserStates);
        for (int i = 0; i < 7; i++) {
            if (i >= 3) {
                states.add(Endorser.newState(1, cluster.random));
            }
            all.add(restart(i));
        }
        toNewSet = sign(first, 3, 4, 5);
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
        newHost();
        assertThat(host.isPromisedBy(from(host.start(1), 3, 4))).isFalse();
        assertThat(host.isPromisedBy(from(host.claim(2), 3, 4))).isTrue();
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
        assertThat(loser.isPromisedBy(from(request, 0, 3))).isFalse();
    }

    @Test
    void oldSetGrantsNothingOnceAMajorityHasStopped() throws IOException {
        finalStates(toNewSet, List.of(0, 1));
        assertThat(certifiesWith(0, 1, 2)).isFalse();
    }

    @Test
    void restOfTheOldSetAndPartOfTheNewAreNoMajority() throws IOException {
        handOver(first, List.of(0, 1), 0, 3, 4);
        assertThat(certifiesWith(0, 2)).isFalse();
    }

    @Test
    void endorsersThatHaveNotJoinedAreNotCounted() throws IOException {
        assertThat(joins(3, toNewSet, finalStates(toNewSet, List.of(0, 1)))).isTrue();
        assertThat(certifiesWith(3, 4, 5)).isFalse();
    }

    @Test
    void minorityOfFinalStatesDoesNotStartTheNewSet() throws IOException {
        assertThat(joins(3, toNewSet, finalStates(toNewSet, List.of(0, 0, 4, 6))))
                .isFalse();
    }

    @Test
    void oldSetHasOneSuccessor() throws IOException {
        Succession one = sign(first, 3, 4, 5);
        Succession other = sign(first, 4, 5, 6);
        List<byte[]> forOne = finalStates(one, List.of(0, 1));
        assertThat(joins(6, other, finalStates(other, List.of(0, 1, 2)))).isFalse();
        assertThat(joins(6, other, forOne)).isFalse();
        assertThat(joins(6, one, forOne)).as("not a member").isFalse();
        assertThat(joins(3, one, finalStates(one, List.of(0, 1))))
                .as("asked again")
                .isTrue();
    }

    @Test
    void endorserThatHasJoinedDoesNotStopForTheOldSetsOtherSuccessor() throws IOException {
        handOver(first, List.of(0, 1), 0, 1, 3);
        assertThat(finalStates(sign(first, 4, 5, 6), List.of(0, 1))).allMatch(finalState -> finalState.length == 0);
        assertThat(certifiesWith(0, 1)).isTrue();
    }

    @Test
    void endorserDoesNotStopForASetThatItIsNotIn() throws IOException {
        assertThat(all.get(3).finalizeState(sign(first, 4, 5, 6))).isEmpty();
        assertThat(all.get(0).finalizeState(sign(first.next(first.members()), 4, 5, 6)))
                .isEmpty();
    }

    @Test
    void successionThatTheOwnerDidNotSign() throws IOException {
        Succession forged = Succession.sign(cluster.admin, first, keys(3, 4, 5));
        assertThat(finalStates(forged, List.of(0, 1, 2))).allMatch(finalState -> finalState.length == 0);
        assertThat(certifiesWith(0, 1)).isTrue();
    }

    @Test
    void successionWithMoreBytesIsNotParsed() {
        byte[] signed = sign(first, 3, 4, 5).bytes();
        assertThatThrownBy(() -> Succession.parse(Arrays.copyOf(signed, signed.length + 1)))
                .isInstanceOf(MalformedException.class);
    }

    @Test
    void finalStateWithAnyByteChanged() throws IOException {
        List<byte[]> honest = finalStates(toNewSet, List.of(0, 1));
        for (int at = 0; at < honest.get(1).length; at++) {
            byte[] changed = flipped(honest.get(1), at);
            assertThat(joins(3, toNewSet, List.of(honest.get(0), changed))).isFalse();
        }
    }

    @Test
    void endorserIsNotBroughtBackToASetThatItHasLeft() throws IOException {
        List<byte[]> finalStates = finalStates(toNewSet, List.of(0, 1));
        for (int member : List.of(3, 4)) {
            joins(member, toNewSet, finalStates);
        }
        finalStates(sign(toNewSet.to(), 0, 1, 6), List.of(3, 4));
        for (int member : List.of(3, 4)) {
            assertThat(joins(member, toNewSet, finalStates)).isFalse();
        }
        assertThat(certifiesWith(3, 4)).isFalse();
    }

    @Test
    void latecomerJoinsFromAnyMemberOfTheNewSet() throws IOException {
        joins(3, toNewSet, finalStates(toNewSet, List.of(0, 1)));
        assertThat(joins(4, toNewSet, finalStates(toNewSet, List.of(3)))).isTrue();
        assertThat(certifiesWith(3, 4)).isTrue();
        assertThat(all.get(4).logHead(0).position().lsn()).isEqualTo(2);
    }

    @Test
    void laterSetOfAnotherGenerationIsNotCounted() throws IOException {
        handOver(EndorserSet.first(cluster.file.topology().inGeneration(2, keys(3))), List.of(3), 4, 5, 6);
        assertThat(certifiesWith(4, 5, 6)).isFalse();
    }

    /**
     * Endorsers 0 and 2 make a majority without endorser 1. The host then picks the final states, and their order, so that
     * the new set might believe endorser 1.
     */
    static List<List<Integer>> finalizing() {
        return List.of(List.of(0, 1), List.of(1, 0), List.of(1, 0, 1));
    }

    @ParameterizedTest
    @MethodSource("finalizing")
    void fencedVerifierStaysFenced(List<Integer> finalizing) throws IOException {
        var successor = new ScriptedHost(cluster, 0);
        assertThat(successor.isPromisedBy(from(successor.start(2), 0, 2))).isTrue();

        handOver(first, finalizing, 3, 4, 5);

        assertThat(certifiesWith(3, 4, 5)).isFalse();
    }

    @ParameterizedTest
    @MethodSource("finalizing")
    void finalWriteStaysFinal(List<Integer> finalizing) throws IOException {
        List<byte[]> shorter = List.copyOf(host.log);
        put("a", "000");
        assertThat(certifiesWith(0, 2)).isTrue();

        handOver(first, finalizing, 3, 4, 5);

        newHost();
        assertThat(host.isPromisedBy(from(host.start(2), 3, 4))).isTrue();
        shorter.forEach(host::replay);
        assertCaught(Violation.ROLLBACK, host::resume);
    }

    /** A set is more than its members: one that has the same in a later number, or in a twin, is another counter. */
    @Test
    void endorsersDoNotStopForAnotherSetOfTheSameMembers() throws IOException {
        EndorserSet own = handOver(first, List.of(0, 1), 3, 4, 5).to();
        EndorserSet twins = EndorserSet.first(cluster.file.topology().inGeneration(1, keys(6)));
        for (EndorserSet other :
                List.of(sign(own, 3, 4, 5).to(), sign(twins, 3, 4, 5).to())) {
            assertThat(finalStates(sign(other, 0, 1, 2), List.of(3, 4))).allMatch(finalState -> finalState.length == 0);
        }
        assertThat(certifiesWith(3, 4)).isTrue();
    }

    /** Back in the earlier set, they could name a second successor to it, which would be a second counter. */
    @Test
    void endorsersOfALaterSetDoNotRejoinAnEarlierOne() throws IOException {
        Succession earlier = sign(first, 3, 4, 5);
        List<byte[]> finalStates = finalStates(earlier, List.of(0, 1));
        handOver(first, List.of(0, 1), 3, 4, 5);
        handOver(earlier.to(), List.of(3, 4), 3, 4, 6);

        for (int member : List.of(3, 4)) {
            assertThat(joins(member, earlier, finalStates)).isFalse();
        }

        assertThat(finalStates(sign(earlier.to(), 0, 1, 2), List.of(3, 4)))
                .allMatch(finalState -> finalState.length == 0);
        assertThat(certifiesWith(4, 6)).isTrue();
    }

    /** Restarts each endorser after it answers, to expose one that answers before it has saved its state. */
    private List<byte[]> finalStates(Succession succession, List<Integer> endorsers) throws IOException {
        var finalStates = new ArrayList<byte[]>();
        for (int endorser : endorsers) {
            finalStates.add(all.get(endorser).finalizeState(Succession.parse(succession.bytes())));
            all.set(endorser, restart(endorser));
        }
        return finalStates;
    }

    private Succession handOver(EndorserSet from, List<Integer> finalizing, int... members) throws IOException {
        Succession succession = sign(from, members);
        List<byte[]> finalStates = finalStates(succession, finalizing);
        for (int member : members) {
            assertThat(joins(member, succession, finalStates)).isTrue();
            all.set(member, restart(member));
        }
        return succession;
    }

    private boolean joins(int endorser, Succession succession, List<byte[]> finalStates) throws IOException {
        return all.get(endorser).initialize(succession, finalStates);
    }

    private boolean certifiesWith(int... endorsers) {
        host.endEpoch();
        return host.isCertifiedBy(from(host.beginRound(), endorsers));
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
