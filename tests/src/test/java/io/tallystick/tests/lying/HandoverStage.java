package io.tallystick.tests.lying;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.enclave.counter.Endorser;
import io.tallystick.protocol.counter.EndorserSet;
import io.tallystick.protocol.counter.Succession;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.tests.support.TestCluster;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;

/** A shard with one final write, and seven endorsers for its host to shuffle. */
abstract class HandoverStage extends Stage {
    private final List<byte[]> states = new ArrayList<>();
    /** The first set is 0, 1 and 2. The others belong to no set yet. */
    final List<Endorser> all = new ArrayList<>();

    EndorserSet first;
    /** From the first set to 3, 4 and 5. The owner has signed it, and no endorser has seen it yet. */
    Succession toNewSet;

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

    /** Restarts each endorser after it answers, to expose one that answers before it has saved its state. */
    List<byte[]> finalStates(Succession succession, List<Integer> endorsers) throws IOException {
        var finalStates = new ArrayList<byte[]>();
        for (int endorser : endorsers) {
            finalStates.add(all.get(endorser).finalizeState(Succession.parse(succession.bytes())));
            all.set(endorser, restart(endorser));
        }
        return finalStates;
    }

    Succession handOver(EndorserSet from, List<Integer> finalizing, int... members) throws IOException {
        Succession succession = sign(from, members);
        List<byte[]> finalStates = finalStates(succession, finalizing);
        for (int member : members) {
            assertThat(joins(member, succession, finalStates)).isTrue();
            all.set(member, restart(member));
        }
        return succession;
    }

    boolean joins(int endorser, Succession succession, List<byte[]> finalStates) throws IOException {
        return all.get(endorser).initialize(succession, finalStates);
    }

    boolean certifiesWith(int... endorsers) {
        host.endEpoch();
        return host.isCertifiedBy(from(host.beginRound(), endorsers));
    }

    List<byte[]> from(byte[] request, int... endorsers) {
        return IntStream.of(endorsers)
                .mapToObj(endorser -> TestCluster.ask(all.get(endorser), request))
                .toList();
    }

    Succession sign(EndorserSet from, int... members) {
        return Succession.sign(cluster.owner, from, keys(members));
    }

    List<PublicKey> keys(int... endorsers) {
        return IntStream.of(endorsers)
                .mapToObj(endorser -> all.get(endorser).publicKey())
                .toList();
    }

    private Endorser restart(int index) {
        return new Endorser(cluster.secret, states.get(index), state -> states.set(index, state));
    }
}
