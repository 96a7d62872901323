package io.tallystick.node.verifier;

import io.tallystick.node.home.SetupException;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.cluster.Placement;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Where a server finds its trusted side, if that is not embedded.
 *
 * @param verifier where that process listens; if empty, the server starts a process on its own {@code trust/}
 * @param heapBytes the heap of a process that the server starts; if empty, the number of shards decides it
 */
public record VerifierOptions(Optional<Address> verifier, OptionalLong heapBytes) {
    public static final VerifierOptions DEFAULT = new VerifierOptions(Optional.empty(), OptionalLong.empty());

    /** Refuses options that would run the store in another placement than its cluster file names. */
    public void requireFit(Placement placement) {
        if (placement == Placement.EMBEDDED && !equals(DEFAULT)) {
            throw new SetupException(
                    "this store's placement is embedded, which was fixed when it was created; leave out --verifier and --verifier-heap");
        }
        if (placement == Placement.OCCLUM && verifier.isEmpty()) {
            throw new SetupException(
                    "this store's verifiers run only in an enclave; start that under Occlum, and give its address with --verifier");
        }
        if (verifier.isPresent() && heapBytes.isPresent()) {
            throw new SetupException(
                    "--verifier-heap is for a process that the server starts; give that one -Xmx instead");
        }
    }
}
