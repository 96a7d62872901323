package io.tallystick.shard.store;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Flat memory for deferred cells: large arrays, each cut into slots of one size. The garbage collector sees a few
 * thousand arrays rather than millions of cells, and a sweep reads them front to back. There are a hundred sizes, so the
 * slabs of each start small, and grow with its use.
 *
 * <p>A slot is named by a ref, which is its slab's number and its offset. Refs are never {@link #NONE}.
 */
final class Slabs {
    static final int NONE = 0;

    private static final int SLAB_BITS = 18;
    private static final int SLAB_BYTES = 1 << SLAB_BITS;
    private static final int SMALLEST_SLAB_BYTES = 1 << 10;
    private static final int ALIGNMENT_BITS = 3;
    /** There are this many bits of slot sizes between one power of two and the next. */
    private static final int STEP_BITS = 3;

    private static final int OFFSET_BITS = SLAB_BITS - ALIGNMENT_BITS;
    private static final int OFFSET_MASK = (1 << OFFSET_BITS) - 1;
    private static final int MOST_SLABS = 1 << (Integer.SIZE - 1 - OFFSET_BITS);
    private static final int SIZES = Integer.SIZE << STEP_BITS;

    private static final byte[] ABSENT = new byte[0];

    /** Visits one slot, and returns whether to go on. It may free any slot. */
    interface Visitor {
        boolean visit(int ref, byte[] bytes, int offset);
    }

    private static final class Slab {
        final int slotBytes;
        final int slots;
        final BitSet used = new BitSet();
        int live;
        /** No slot before this one is free. */
        int firstFree;

        Slab(int slotBytes, int slots) {
            this.slotBytes = slotBytes;
            this.slots = slots;
        }
    }

    private byte[][] memory = {ABSENT};
    private @Nullable Slab[] slabs = new Slab[1];
    private final BitSet numbersInUse = new BitSet();
    /** For each slot size, the slabs that have a free slot. Taking the lowest lets the highest drain. */
    private final BitSet[] withRoom = Stream.generate(BitSet::new).limit(SIZES).toArray(BitSet[]::new);

    private final long[] bytesOfSize = new long[SIZES];
    private long heldBytes;

    /** The slab emptied last, so that a set which hovers around empty does not allocate one each time. */
    private byte[] spare = ABSENT;

    /** The slot size for a length: at most an eighth larger. */
    static int slotBytesFor(int length) {
        int step = Math.max(1 << ALIGNMENT_BITS, Integer.highestOneBit(length) >> STEP_BITS);
        return (length + step - 1) & -step;
    }

    /** The memory that the slabs take, whether or not cells fill them. */
    long heldBytes() {
        return heldBytes;
    }

    byte[] bytes(int ref) {
        return memory[ref >>> OFFSET_BITS];
    }

    static int offset(int ref) {
        return (ref & OFFSET_MASK) << ALIGNMENT_BITS;
    }

    int allocate(int length) {
        int slotBytes = slotBytesFor(length);
        BitSet candidates = withRoom[sizeOf(slotBytes)];
        int number = candidates.nextSetBit(0);
        if (number < 0) {
            number = addSlab(slotBytes);
            candidates.set(number);
        }
        Slab slab = requireNonNull(slabs[number]);
        int slot = slab.used.nextClearBit(slab.firstFree);
        slab.used.set(slot);
        slab.firstFree = slot + 1;
        if (++slab.live == slab.slots) {
            candidates.clear(number);
        }
        return ref(number, slot * slotBytes);
    }

    void free(int ref) {
        int number = ref >>> OFFSET_BITS;
        Slab slab = requireNonNull(slabs[number]);
        int slot = offset(ref) / slab.slotBytes;
        slab.used.clear(slot);
        slab.firstFree = Math.min(slab.firstFree, slot);
        withRoom[sizeOf(slab.slotBytes)].set(number, --slab.live > 0);
        if (slab.live == 0) {
            count(slab.slotBytes, -memory[number].length);
            spare = memory[number].length <= SLAB_BYTES ? memory[number] : ABSENT;
            memory[number] = ABSENT;
            slabs[number] = null;
            numbersInUse.clear(number);
        }
    }

    /**
     * Visits the slots in use that come after {@code after}, in order. Returns the one at which the visitor stopped, or
     * {@link #NONE} at the end. A slot that stays in use is visited exactly once, however the walk is split up.
     */
    int walk(int after, Visitor visitor) {
        int first = after >>> OFFSET_BITS;
        for (int number = numbersInUse.nextSetBit(first); number >= 0; number = numbersInUse.nextSetBit(number + 1)) {
            Slab slab = requireNonNull(slabs[number]);
            byte[] bytes = memory[number];
            int from = number == first ? offset(after) / slab.slotBytes + 1 : 0;
            for (int slot = slab.used.nextSetBit(from); slot >= 0; slot = slab.used.nextSetBit(slot + 1)) {
                int offset = slot * slab.slotBytes;
                if (!visitor.visit(ref(number, offset), bytes, offset)) {
                    return ref(number, offset);
                }
            }
        }
        return NONE;
    }

    private static int sizeOf(int slotBytes) {
        int shift = Integer.SIZE - 1 - Integer.numberOfLeadingZeros(slotBytes) - STEP_BITS;
        return (shift << STEP_BITS) + (slotBytes >>> shift);
    }

    private void count(int slotBytes, int change) {
        bytesOfSize[sizeOf(slotBytes)] += change;
        heldBytes += change;
    }

    private static int ref(int number, int offset) {
        return number << OFFSET_BITS | offset >>> ALIGNMENT_BITS;
    }

    private int addSlab(int slotBytes) {
        int number = numbersInUse.nextClearBit(1);
        if (number == MOST_SLABS) {
            throw new IllegalStateException("the deferred cells have outgrown " + MOST_SLABS + " slabs");
        }
        if (number == slabs.length) {
            slabs = Arrays.copyOf(slabs, 2 * number);
            memory = Arrays.copyOf(memory, 2 * number);
        }
        long wanted = Math.min(SLAB_BYTES, Math.max(SMALLEST_SLAB_BYTES, bytesOfSize[sizeOf(slotBytes)] / 4));
        int slots = Math.max(1, (int) wanted / slotBytes);
        int length = slots * slotBytes;
        count(slotBytes, length);
        memory[number] = spare.length == length ? spare : new byte[length];
        spare = ABSENT;
        slabs[number] = new Slab(slotBytes, slots);
        numbersInUse.set(number);
        return number;
    }
}
