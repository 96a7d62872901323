package io.tallystick.shard.engine;

import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.shard.store.CellStore;
import org.jspecify.annotations.Nullable;

/** A frame that the verifier has admitted, as its requests that have not run. */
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

    /** One reply goes no further, so that the shard does not wait for the pages of the rest. */
    int end() {
        return fetched == null ? Integer.MAX_VALUE : fetched.end();
    }
}
