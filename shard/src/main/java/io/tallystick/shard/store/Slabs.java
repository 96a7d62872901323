package io.tallystick.shard.store;

import static java.util.Objects.requireNonNull;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Memory for deferred cells, off the heap: slabs, each cut into chunks of one size. The garbage collector never sees the
 * cells, and a sweep reads them front to back. There are a hundred sizes, so the
 * slabs of each start small, and grow with its use.
 *
 * <p>A chunk is named by a ref, which is its slab's number and its offset. Refs are never {@link #NONE}.
 */
public final class Slabs {
    static final int NONE = 0;

    /** Large enough for huge pages, which make a cache miss cheaper. */
    private static final int SLAB_BITS = 22;

    private static final int SLAB_BYTES = 1 << SLAB_BITS;
    private static final int SMALLEST_SLAB_BYTES = 1 << 10;
    private static final int ALIGNMENT_BITS = 3;
    /** Between one power of two and the next there are 2 to the power of this many chunk sizes. */
    private static final int STEP_BITS = 3;

    private static final int OFFSET_BITS = SLAB_BITS - ALIGNMENT_BITS;
    private static final int OFFSET_MASK = (1 << OFFSET_BITS) - 1;
    private static final int MAX_SLABS = 1 << (Integer.SIZE - OFFSET_BITS);
    private static final int SIZES = Integer.SIZE << STEP_BITS;

    private static final ByteBuffer ABSENT = ByteBuffer.allocate(0);
    private static final int LARGEST_SPARE_BYTES = 64 << 10;

    /** Up to this length, a loop over words takes less than a bulk copy costs to set up. */
    private static final int SHORT_COPY_BYTES = 64;

    /** Visits one chunk, and returns whether to go on. It may free any chunk. */
    interface Visitor {
        boolean visit(int ref, ByteBuffer slab, int offset);
    }

    private static final class Slab {
        final int chunkBytes;
        final int chunks;
        final BitSet used = new BitSet();
        int live;
        /** No chunk before this one is free. */
        int firstFree;

        Slab(int chunkBytes, int chunks) {
            this.chunkBytes = chunkBytes;
            this.chunks = chunks;
        }
    }

    private final MemoryPageStore lender;
    private ByteBuffer[] memory = {ABSENT};
    private @Nullable Slab[] slabs = new Slab[1];
    private final BitSet numbersInUse = new BitSet();
    /** For each chunk size, the slabs that have a free chunk. Taking the lowest lets the highest drain. */
    private final BitSet[] withRoom = Stream.generate(BitSet::new).limit(SIZES).toArray(BitSet[]::new);

    private final long[] bytesOfSize = new long[SIZES];
    private long heldBytes;

    /** The slab emptied last, so that a set which hovers around empty does not allocate one each time. */
    private ByteBuffer spare = ABSENT;

    Slabs(MemoryPageStore lender) {
        this.lender = lender;
    }

    /** Appends the last part of a chunk. */
    public static void append(ByteBuffer slab, int from, int length, Buffer out) {
        int at = out.reserve(length);
        byte[] array = out.array();
        if (length > SHORT_COPY_BYTES) {
            slab.get(from, array, at, length);
        } else {
            // Chunks are whole words, and a buffer has room past its end.
            for (int done = 0; done < length; done += Long.BYTES) {
                Bytes.putI64(array, at + done, slab.getLong(from + done));
            }
        }
    }

    /** The chunk size for a length: at most an eighth larger. */
    static int chunkBytesFor(int length) {
        int step = Math.max(1 << ALIGNMENT_BITS, Integer.highestOneBit(length) >> STEP_BITS);
        return (length + step - 1) & -step;
    }

    /** The memory that the slabs take, whether or not cells fill them. */
    long heldBytes() {
        return heldBytes;
    }

    ByteBuffer slab(int ref) {
        return memory[ref >>> OFFSET_BITS];
    }

    static int offset(int ref) {
        return (ref & OFFSET_MASK) << ALIGNMENT_BITS;
    }

    int allocate(int length) {
        int chunkBytes = chunkBytesFor(length);
        BitSet candidates = withRoom[sizeOf(chunkBytes)];
        int number = candidates.nextSetBit(0);
        if (number < 0) {
            number = addSlab(chunkBytes);
            candidates.set(number);
        }
        Slab slab = requireNonNull(slabs[number]);
        int chunk = slab.used.nextClearBit(slab.firstFree);
        slab.used.set(chunk);
        slab.firstFree = chunk + 1;
        if (++slab.live == slab.chunks) {
            candidates.clear(number);
        }
        return ref(number, chunk * chunkBytes);
    }

    void free(int ref) {
        int number = ref >>> OFFSET_BITS;
        Slab slab = requireNonNull(slabs[number]);
        int chunk = offset(ref) / slab.chunkBytes;
        slab.used.clear(chunk);
        slab.firstFree = Math.min(slab.firstFree, chunk);
        withRoom[sizeOf(slab.chunkBytes)].set(number, --slab.live > 0);
        if (slab.live == 0) {
            count(slab.chunkBytes, -memory[number].capacity());
            releaseSpare();
            spare = memory[number];
            if (spare.capacity() > LARGEST_SPARE_BYTES) {
                releaseSpare();
            }
            memory[number] = ABSENT;
            slabs[number] = null;
            numbersInUse.clear(number);
        }
    }

    /**
     * Visits the chunks in use that come after {@code after}, in order. Returns the one at which the visitor stopped, or
     * {@link #NONE} at the end. A chunk that stays in use is visited exactly once, however the walk is split up.
     */
    int walk(int after, Visitor visitor) {
        int first = after >>> OFFSET_BITS;
        for (int number = numbersInUse.nextSetBit(first); number >= 0; number = numbersInUse.nextSetBit(number + 1)) {
            Slab slab = requireNonNull(slabs[number]);
            ByteBuffer bytes = memory[number];
            int from = number == first ? offset(after) / slab.chunkBytes + 1 : 0;
            for (int chunk = slab.used.nextSetBit(from); chunk >= 0; chunk = slab.used.nextSetBit(chunk + 1)) {
                int offset = chunk * slab.chunkBytes;
                if (!visitor.visit(ref(number, offset), bytes, offset)) {
                    return ref(number, offset);
                }
            }
        }
        return NONE;
    }

    private void releaseSpare() {
        if (spare.capacity() > 0) {
            lender.freeSlab(spare);
            spare = ABSENT;
        }
    }

    private static int sizeOf(int chunkBytes) {
        int shift = Integer.SIZE - 1 - Integer.numberOfLeadingZeros(chunkBytes) - STEP_BITS;
        return (shift << STEP_BITS) + (chunkBytes >>> shift);
    }

    private void count(int chunkBytes, int change) {
        bytesOfSize[sizeOf(chunkBytes)] += change;
        heldBytes += change;
    }

    private static int ref(int number, int offset) {
        return number << OFFSET_BITS | offset >>> ALIGNMENT_BITS;
    }

    private int addSlab(int chunkBytes) {
        int number = numbersInUse.nextClearBit(1);
        if (number == MAX_SLABS) {
            throw new IllegalStateException("the deferred cells have outgrown " + MAX_SLABS + " slabs");
        }
        if (number == slabs.length) {
            slabs = Arrays.copyOf(slabs, 2 * number);
            memory = Arrays.copyOf(memory, 2 * number);
        }
        long wanted = Math.min(SLAB_BYTES, Math.max(SMALLEST_SLAB_BYTES, bytesOfSize[sizeOf(chunkBytes)] / 4));
        int chunks = Math.max(1, (int) wanted / chunkBytes);
        int length = chunks * chunkBytes;
        count(chunkBytes, length);
        if (spare.capacity() == length) {
            memory[number] = spare;
            spare = ABSENT;
        } else {
            memory[number] = lender.allocateSlab(length);
        }
        slabs[number] = new Slab(chunkBytes, chunks);
        numbersInUse.set(number);
        return number;
    }
}
