package io.tallystick.enclave.verifier;

import static io.tallystick.protocol.IntegrityException.check;

import io.tallystick.protocol.IntegrityException;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.crypto.Hmac;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.request.ShardState;
import io.tallystick.protocol.verifier.CheckpointSeal;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Seals checkpoints, and starts from one. A checkpoint is the page table's root at an epoch boundary, and each deferred
 * cell as it is first loaded afterwards, which is how it was at the boundary. So nothing has to stop for it.
 */
final class Checkpoints {
    private final Hmac key;
    private final ShardState state;
    private final Storage storage;
    private final LogChain log;

    private @Nullable Buffer begun;
    private long epoch;
    private byte[] expectedCells = new byte[0];

    Checkpoints(Hmac key, ShardState state, Storage storage, LogChain log) {
        this.key = key;
        this.state = state;
        this.storage = storage;
        this.log = log;
    }

    /** Call it just as an epoch has started. It replaces any checkpoint that was begun and not sealed. */
    void begin() {
        begun = CheckpointSeal.begin(
                storage.table().rootHash(), state, log.end().tag(), log.lineage());
        epoch = storage.sums().newestEpoch() - 1;
        storage.beginCrossing();
    }

    byte[] seal() {
        Buffer seal = begun;
        // Stops a false or missing cell from being sealed before the sums have shown it up.
        if (seal == null || storage.sums().closedEpoch() < epoch) {
            throw new IntegrityException(Violation.OUT_OF_TURN);
        }
        begun = null;
        return CheckpointSeal.finish(seal, storage.takeCellsDigest(), key);
    }

    /** Takes on the sealed state, all but its deferred cells. */
    void beginLoad(byte[] bytes, byte[] rootNode) {
        // Stops the host from writing a state of its own, or bringing another shard's.
        check(key.endsWithTag(bytes), Violation.FORGED_CHECKPOINT);
        var seal = new CheckpointSeal(bytes);
        // Stops an older cluster file from undoing a revocation.
        check(Arrays.equals(Sha256.of(state.cluster().bytes()), seal.clusterFileHash()), Violation.CHECKPOINT_MISMATCH);
        storage.table().setRoot(rootNode);
        // Stops changed, outdated or missing pages.
        check(Arrays.equals(storage.table().rootHash(), seal.rootHash()), Violation.CHECKPOINT_MISMATCH);
        seal.restore(state);
        log.startAt(seal);
        expectedCells = seal.cellsDigest();
    }

    void endLoad() {
        // Stops changed, outdated, added or missing cells.
        check(Arrays.equals(storage.takeCellsDigest(), expectedCells), Violation.CHECKPOINT_MISMATCH);
    }
}
