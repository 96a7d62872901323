package io.tallystick.protocol.enclave;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;
import java.util.Arrays;

/**
 * The first message on a connection to the trusted process, and its answer. Every message follows its length as an
 * {@code i32}. After it a connection carries {@link Call}s, or one verifier's batches, and each is answered in order.
 *
 * <pre>
 * opening := "TALLYENC" | protocol:u16 | shard:i32, or -1 for calls
 * answer  := DONE:u8 | bytes*   or   REFUSED:u8 | reason
 * </pre>
 *
 * The answer to a batch holds {@code nanoseconds:i64 | output}. The time only helps the host to pace its sweeps.
 */
public final class Opening {
    public static final int CALLS = -1;
    public static final int BYTES = 14;

    /** It rises with any change to calls, batches, counter requests or the semantics number. */
    private static final int PROTOCOL = 2;

    private static final byte[] HEADER =
            new Buffer().raw("TALLYENC".getBytes(US_ASCII)).u16(PROTOCOL).toArray();

    private Opening() {}

    public static byte[] of(int shard) {
        return new Buffer().raw(HEADER).i32(shard).toArray();
    }

    /** Returns the shard, or {@link #CALLS}. */
    public static int parse(byte[] message) {
        var in = new Reader(message);
        if (!Arrays.equals(in.raw(HEADER.length), HEADER)) {
            throw new MalformedException(
                    "that is no server of this release; upgrade the server and the verifier together");
        }
        return in.i32();
    }
}
