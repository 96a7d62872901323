package io.tallystick.protocol.crypto;

import io.tallystick.protocol.bytes.Buffer;

/**
 * Computes the tags of pages and table nodes, many at a time. A tag is the {@link CmacLanes CMAC} of {@code contents |
 * zeros up to a block | slot:i64 | length:i64}, and the slot says whether the contents are a page or a node. The tag of no
 * contents is zero.
 *
 * <p>The host sees these tags, and one is often checked many times. That is safe with a pseudorandom function. It would
 * not be with GMAC or Poly1305, whose key the host could work out. Not thread-safe.
 */
public final class PageTags {
    public static final int BYTES = CmacLanes.BLOCK;
    public static final int SALT_BYTES = 16;
    public static final int CAPACITY = CmacLanes.LANES;

    private final CmacLanes cmac;
    private final int[] slots = new int[CAPACITY];
    private final int[] offsets = new int[CAPACITY];
    private final int[] lengths = new int[CAPACITY];
    private int size;

    public PageTags(byte[] key) {
        cmac = new CmacLanes(key);
    }

    /** How many tags have been asked for since the last {@link #compute}. They are numbered in that order. */
    public int size() {
        return size;
    }

    /** Asks for the tag of a part of the bytes that {@link #compute} will be given. */
    public void add(int slot, int at, int length) {
        slots[size] = slot;
        offsets[size] = at;
        lengths[size++] = length;
    }

    /** Returns how many tags there are. Each can be read until the next call of {@link #add}. */
    public int compute(Buffer contents) {
        int count = size;
        cmac.absorb(contents.array(), offsets, lengths, count);
        for (int tag = 0; tag < count; tag++) {
            cmac.finish(tag, slots[tag], lengths[tag]);
        }
        cmac.computeTags();
        size = 0;
        return count;
    }

    public int slot(int tag) {
        return slots[tag];
    }

    /** Where the contents start. */
    public int offset(int tag) {
        return offsets[tag];
    }

    public int length(int tag) {
        return lengths[tag];
    }

    public long high(int tag) {
        return lengths[tag] == 0 ? 0 : cmac.tagHigh(tag);
    }

    public long low(int tag) {
        return lengths[tag] == 0 ? 0 : cmac.tagLow(tag);
    }
}
