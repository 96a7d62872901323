package io.tallystick.shard.engine;

import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.shard.store.CellStore;
import org.jspecify.annotations.Nullable;

/** A frame that the verifier has admitted. {@link #requests} stands at the first request that has not run. */
final class AdmittedFrame {
    final Reader requests;
    final long admittedAt;

    /** The requests whose pages have been asked for; null if none have. */
    CellStore.@Nullable Fetched fetched;

    AdmittedFrame(byte[] frame, long admittedAt) {
        this.admittedAt = admittedAt;
        this.requests = Frame.requests(frame);
    }

    boolean isWaiting() {
        return fetched != null && !fetched.arrived().isDone();
    }

    /** Where the fetched requests end. A reply stops there, so that the shard does not wait for the pages of later requests. */
    int end() {
        return fetched == null ? Integer.MAX_VALUE : fetched.end();
    }
}
