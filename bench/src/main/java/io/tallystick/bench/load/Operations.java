package io.tallystick.bench.load;

import io.tallystick.protocol.bytes.Bytes;
import java.util.SplittableRandom;

/**
 * A batch of operations on 8-byte keys and values, refilled in place. It belongs to one thread, and reads only keys that
 * were loaded or that it inserted itself, so every read must find its key.
 */
public final class Operations {
    public static final byte GET = 0;
    public static final byte PUT = 1;
    public static final byte INSERT = 2;
    public static final byte SCAN = 3;
    public static final int SCAN_ROWS = 100;
    public static final int BATCH = 256;

    /** A prime above any number of records, so that multiplying by it permutes them. */
    private static final long SCATTER = 2_654_435_761L;
    /** Loaded keys have this many low bits clear, which leaves room for inserts between them. */
    private static final int GAP_BITS = 24;

    private final int records;
    private final int stream;
    private final Zipf zipf;
    private final SplittableRandom random;
    private final byte[] kinds = new byte[BATCH];
    private final long[] keys = new long[BATCH];
    private int size;
    private long inserted;

    /** Generators that share a store need different streams, from 0 to 4094. */
    public Operations(int records, int stream) {
        this.records = records;
        this.stream = stream;
        this.zipf = new Zipf(records);
        this.random = new SplittableRandom(stream);
    }

    public static byte[] word(long value) {
        byte[] word = new byte[Long.BYTES];
        Bytes.putI64(word, 0, value);
        return word;
    }

    public int size() {
        return size;
    }

    public byte kind(int index) {
        return kinds[index];
    }

    public long key(int index) {
        return keys[index];
    }

    public long value() {
        return random.nextLong();
    }

    /** Fills the batch with inserts of the records from {@code first} on, in key order or scattered. */
    public Operations load(int first, boolean inKeyOrder) {
        size = Math.min(BATCH, records - first);
        for (int i = 0; i < size; i++) {
            kinds[i] = INSERT;
            keys[i] = inKeyOrder ? (long) (first + i) << GAP_BITS : loadedKey(first + i);
        }
        return this;
    }

    public Operations next(Mix mix, Skew skew, int count) {
        size = count;
        for (int i = 0; i < count; i++) {
            kinds[i] = random.nextDouble() < mix.writeShare ? mix.write : mix == Mix.E ? SCAN : GET;
            if (kinds[i] == INSERT) {
                keys[i] = insertedKey(inserted++);
            } else {
                int rank = skew == Skew.ZIPF ? zipf.rank(random.nextDouble()) : random.nextInt(records);
                keys[i] = mix != Mix.D
                        ? loadedKey(rank)
                        : rank < inserted
                                ? insertedKey(inserted - 1 - rank)
                                : loadedKey(records - 1 - (rank - inserted));
            }
        }
        return this;
    }

    private long loadedKey(long record) {
        return record * SCATTER % records << GAP_BITS;
    }

    private long insertedKey(long serial) {
        return loadedKey(serial + 7919L * stream) + ((stream + 1L) << (GAP_BITS / 2)) + serial / records;
    }
}
