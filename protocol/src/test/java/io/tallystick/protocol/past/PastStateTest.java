package io.tallystick.protocol.past;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.cluster.EnclavePolicy;
import io.tallystick.protocol.cluster.Keep;
import io.tallystick.protocol.cluster.Placement;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.crypto.SigningKey;
import java.security.SecureRandom;
import java.util.List;
import org.junit.jupiter.api.Test;

class PastStateTest {
    private static final byte[] KEY = {'k'};
    private static final Span ALL = Span.ofPrefix(new byte[0]);

    private final SecureRandom random = new SecureRandom();
    private final SigningKey owner = SigningKey.generate(random);
    private final ClusterFile file = ClusterFile.sign(
            owner,
            1,
            Topology.first(
                    ClusterSecret.generate(owner.publicKey(), random),
                    Placement.EMBEDDED,
                    1,
                    List.of(owner.publicKey())),
            EnclavePolicy.NONE,
            List.of(new Keep(new byte[0], false)),
            List.of());
    private final PastState past = new PastState(file);

    @Test
    void passThatIsUnderWayGoesOnAfterACheckpointAndThenStartsAgain() {
        past.prune(ALL, 10);
        past.pruning.goOnFrom(KEY);
        past.prune(ALL, 20);

        var loaded = new PastState(file);
        loaded.read(new Reader(past.bytes()));
        assertThat(loaded.releasing.isWanted()).isFalse();
        assertThat(loaded.pruning.nextKey()).isEqualTo(KEY);
        loaded.pruning.goOnFrom(new byte[0]);
        assertThat(loaded.pruning.isWanted()).isTrue();
        loaded.pruning.goOnFrom(new byte[0]);
        assertThat(loaded.pruning.isWanted()).isFalse();
    }

    @Test
    void endingASnapshotStartsNoPassWhileAnOlderOneHoldsItsCells() {
        var older = new Position(1, 1);
        var newer = new Position(1, 2);
        past.snapshots.open(older, owner.publicKey(), ALL);
        past.snapshots.open(newer, owner.publicKey(), Span.ofKey(KEY));
        past.snapshots.retain(KEY, 0, KEY.length, 100);

        past.snapshots.end(past.snapshots.get(newer));
        assertThat(past.releasing.isWanted()).isFalse();
        past.snapshots.end(past.snapshots.get(older));
        assertThat(past.releasing.isWanted()).isTrue();
    }
}
