package io.tallystick.tests.lying;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.counter.EndorserSet;
import io.tallystick.protocol.counter.Succession;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** R17: however the host shuffles old and new endorsers, there is one counter, and it forgets nothing. */
class HandoverTest extends HandoverStage {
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
}
