package io.tallystick.tests.lying;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.enclave.side.TrustedSide;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.counter.EndorserSet;
import io.tallystick.protocol.counter.Succession;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.protocol.enclave.About;
import io.tallystick.protocol.enclave.Call;
import io.tallystick.protocol.enclave.Charter;
import io.tallystick.tests.support.TestCluster;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** R17 for endorsers that keep nothing: a host can restart them and run copies, and gets no second counter by it. */
class DisklessTest {
    private final TestCluster cluster = new TestCluster(1, 1, 1);
    private final List<TrustedSide> set = new ArrayList<>();
    private ScriptedHost host;
    private Succession first;
    /** The final state of the owner's endorser, alone. */
    private List<byte[]> firstStates;

    @BeforeEach
    void handOverFromTheOwnersEndorser() throws IOException {
        host = new ScriptedHost(cluster, 0).create();
        set.addAll(List.of(boot(), boot(), boot()));
        first = sign(EndorserSet.first(cluster.file.topology()), set);
        firstStates = List.of(cluster.endorsers.get(0).finalizeState(first));
        for (TrustedSide member : set) {
            assertThat(initialize(member, first, firstStates)).isTrue();
        }
    }

    @Test
    void restartedEndorsersAndCopiesAreStrangers() throws IOException {
        assertThat(certifiesWith(set.get(0), set.get(1))).isTrue();
        List<TrustedSide> strangers = List.of(boot(), boot());
        for (TrustedSide stranger : strangers) {
            assertThat(initialize(stranger, first, firstStates)).isFalse();
            assertThat(finalStates(List.of(stranger), sign(first.to(), strangers)))
                    .containsExactly(new byte[0]);
        }
        assertThat(certifiesWith(set.get(0), strangers.get(0), strangers.get(1)))
                .isFalse();
        assertThat(certifiesWith(set.get(0), set.get(0))).isFalse();
    }

    @Test
    void memberCannotBeTakenBackToWhereItsSetBegan() throws IOException {
        assertThat(initialize(set.get(0), first, firstStates)).isFalse();
    }

    /** The owner signs twice, once for each copy of a restarted endorser, and the host splits the survivors between them. */
    @Test
    void twoCopiesOfARestartedEndorserMakeNoTwoMajorities() throws IOException {
        TrustedSide one = boot();
        TrustedSide other = boot();
        Succession withOne = sign(first.to(), List.of(set.get(0), set.get(1), one));
        Succession withOther = sign(first.to(), List.of(set.get(0), set.get(1), other));
        List<byte[]> forOne = finalStates(set.subList(0, 2), withOne);
        List<byte[]> forOther = finalStates(set, withOther);

        assertThat(initialize(set.get(0), withOne, forOne)).isTrue();
        assertThat(initialize(one, withOne, forOne)).isTrue();
        assertThat(initialize(set.get(1), withOther, forOther)).isFalse();
        assertThat(initialize(other, withOther, forOther)).isFalse();
        assertThat(certifiesWith(set.get(0), one)).isTrue();
        assertThat(certifiesWith(set.get(1), set.get(2), other)).isFalse();
    }

    @Test
    void onceAMajorityHasRestartedNoSignatureOfASuccessionHelps() throws IOException {
        List<TrustedSide> next = List.of(set.get(0), boot(), boot());
        Succession succession = sign(first.to(), next);
        List<byte[]> finalStates = finalStates(next, succession);
        for (TrustedSide member : next) {
            assertThat(initialize(member, succession, finalStates)).isFalse();
        }
        assertThat(certifiesWith(next.toArray(TrustedSide[]::new))).isFalse();
    }

    private TrustedSide boot() {
        return TrustedSide.diskless(0, cluster.random, new Charter(cluster.secret, 1));
    }

    private Succession sign(EndorserSet from, List<TrustedSide> members) throws IOException {
        var keys = new ArrayList<PublicKey>();
        for (TrustedSide member : members) {
            keys.add(new About(member.call(new byte[] {Call.ABOUT})).endorser);
        }
        return Succession.sign(cluster.owner, from, keys);
    }

    private static List<byte[]> finalStates(List<TrustedSide> members, Succession succession) throws IOException {
        byte[] call = new Buffer().u8(Call.FINALIZE).raw(succession.bytes()).toArray();
        var states = new ArrayList<byte[]>();
        for (TrustedSide member : members) {
            states.add(member.call(call));
        }
        return states;
    }

    private static boolean initialize(TrustedSide member, Succession succession, List<byte[]> finalStates)
            throws IOException {
        Buffer call = new Buffer().u8(Call.INITIALIZE).sized(succession.bytes());
        return member.call(call.allSized(finalStates).toArray())[0] == 1;
    }

    private boolean certifiesWith(TrustedSide... asked) throws IOException {
        host.endEpoch();
        byte[] request = new Buffer().u8(Call.ENDORSE).sized(host.beginRound()).toArray();
        var answers = new ArrayList<byte[]>();
        for (TrustedSide member : asked) {
            answers.add(new Reader(member.call(request)).sized());
        }
        return host.isCertifiedBy(answers);
    }
}
