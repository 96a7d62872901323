package io.tallystick.protocol.past;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;

/**
 * A place in one shard's feed: the number of a change, and the generation in which it was seen. A restore can drop changes and
 * give their numbers to others, so the number alone would not do.
 *
 * <pre>
 * start of the topology's hash:i64 | number:i64
 * </pre>
 */
public final class FeedPosition {
    public static final int BYTES = 2 * Long.BYTES;

    /** In a request, stands for the end of the feed. */
    public static final FeedPosition NOW = new FeedPosition(0, -1);

    public final long generation;
    public final long number;

    public FeedPosition(long generation, long number) {
        this.generation = generation;
        this.number = number;
    }

    public static FeedPosition read(Reader in) {
        return new FeedPosition(in.i64(), in.i64());
    }

    public Buffer write(Buffer out) {
        return out.i64(generation).i64(number);
    }
}
