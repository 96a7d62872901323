package io.tallystick.tests.lying;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.protocol.Violation;
import io.tallystick.protocol.counter.EndorserSet;
import io.tallystick.protocol.counter.Succession;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * R17: a new set starts from the most that any final state says. Endorsers 0 and 2 make a majority behind the back of 1,
 * and the host then picks the final states, and their order, so that the new set might believe 1.
 */
class SuccessionTest extends HandoverStage {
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
}
