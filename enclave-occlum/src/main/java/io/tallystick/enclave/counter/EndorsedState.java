package io.tallystick.enclave.counter;

import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.counter.CounterRequest;
import io.tallystick.protocol.crypto.Hmac;
import java.util.Arrays;

/**
 * What an endorser holds for one shard.
 *
 * <pre>
 * era:i64 | holder:16 | position:16 | log tag:32
 * </pre>
 */
final class EndorsedState {
    static final int BYTES = 3 * Long.BYTES + CounterRequest.NONCE_BYTES + Hmac.TAG_BYTES;

    long era;
    LogHead logHead = LogHead.NONE;
    /** The nonce of the verifier start that the era was promised to. */
    private byte[] holder = new byte[CounterRequest.NONCE_BYTES];

    static EndorsedState read(Reader in) {
        var endorsed = new EndorsedState();
        endorsed.era = in.i64();
        endorsed.holder = in.raw(CounterRequest.NONCE_BYTES);
        endorsed.logHead = LogHead.read(in);
        return endorsed;
    }

    void write(Buffer out) {
        logHead.write(out.i64(era).raw(holder));
    }

    boolean grant(CounterRequest request) {
        if (request.kind == CounterRequest.READ) {
            return true;
        }
        // Stops a fenced verifier from making anything final.
        if (request.era < era) {
            return false;
        }
        if (request.era > era) {
            era = request.era;
            holder = request.nonce;
        }
        if (request.kind == CounterRequest.PROMISE) {
            // Stops two verifiers from sharing an era. The holder may ask again, since its answer can be lost.
            return Arrays.equals(holder, request.nonce);
        }
        // Stops an old request, played again, from lowering the log head.
        logHead = logHead.max(request.logHead);
        return true;
    }

    /** Takes on what a predecessor held. The era goes to no start again, since the old set may have promised it. */
    void initialize(EndorsedState predecessor) {
        era = Math.max(era, predecessor.era);
        holder = new byte[CounterRequest.NONCE_BYTES];
        logHead = logHead.max(predecessor.logHead);
    }
}
