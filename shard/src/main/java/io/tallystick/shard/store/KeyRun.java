package io.tallystick.shard.store;

import io.tallystick.protocol.bytes.Bytes;
import java.util.Arrays;

/**
 * One node of the {@link LeafIndex}: values in key order, each with its low key, in flat arrays. The first value has no
 * key here, since a search comes to this run only if that value starts early enough.
 *
 * <p>A search mostly compares one word of each key. Where long keys all start alike, that start is kept once, and the word
 * is the eight bytes after it.
 */
final class KeyRun {
    private static final byte[] NOTHING = new byte[0];

    /** This object, and the headers of its arrays. */
    private static final int OVERHEAD_BYTES = 120;

    private long[] words = new long[1];
    private int[] values = new int[1];
    private int size = 1;

    /** What every key starts with. */
    private byte[] common = NOTHING;

    /** The rest of each key, end to end, and where each one ends. */
    private byte[] suffixes = NOTHING;

    private int[] ends = new int[1];

    KeyRun(int firstValue) {
        values[0] = firstValue;
    }

    int size() {
        return size;
    }

    long heapBytes() {
        return OVERHEAD_BYTES
                + (long) words.length * (Long.BYTES + 2 * Integer.BYTES)
                + common.length
                + suffixes.length;
    }

    int value(int place) {
        return values[place];
    }

    void setValue(int place, int value) {
        values[place] = value;
    }

    /** The place must not be the first. */
    byte[] key(int place) {
        int length = ends[place] - ends[place - 1];
        byte[] key = Arrays.copyOf(common, common.length + length);
        System.arraycopy(suffixes, ends[place - 1], key, common.length, length);
        return key;
    }

    /** The place of the last value that starts at or before the key. */
    int floor(byte[] key, int at, int length) {
        long word = wordOf(key, at, length);
        int place = 0;
        for (int left = size; left > 1; left -= left >>> 1) {
            place = step(place, left >>> 1, word);
        }
        return settle(place, word, key, at, length);
    }

    /** What a search for the key compares. Words are signed, and rise with their keys. */
    long wordOf(byte[] key, int at, int length) {
        int order = compareWithCommon(key, at, length);
        if (order != 0) {
            return order < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
        }
        return word(key, at + common.length, length - common.length) ^ Long.MIN_VALUE;
    }

    private int compareWithCommon(byte[] key, int at, int length) {
        return common.length == 0
                ? 0
                : Bytes.compare(key, at, Math.min(length, common.length), common, 0, common.length);
    }

    /** One step of a search, with no branch to mispredict: {@code stride} places on, if that is not past the word. */
    int step(int place, int stride, long word) {
        long other = words[place + stride];
        long difference = word - other;
        long past = (difference ^ ((word ^ other) & (difference ^ word))) >> 63;
        return place + (stride & ~(int) past);
    }

    /** Ends a search, whose steps have led to the last place with a word up to {@code word}. */
    int settle(int place, long word, byte[] key, int at, int length) {
        if (place == 0 || words[place] != word) {
            return place;
        }
        int order = compareWithCommon(key, at, length);
        if (order != 0) {
            return order < 0 ? 0 : place;
        }
        int from = words[place - 1] == word ? 1 : place;
        int to = place + 1;
        while (from < to) {
            int middle = (from + to) >>> 1;
            if (words[middle] != word || compareSuffix(middle, key, at + common.length, length - common.length) <= 0) {
                from = middle + 1;
            } else {
                to = middle;
            }
        }
        return from - 1;
    }

    private int compareSuffix(int place, byte[] suffix, int at, int length) {
        return Bytes.compare(suffixes, ends[place - 1], ends[place] - ends[place - 1], suffix, at, length);
    }

    /** The place must not be the first. */
    void insert(int place, byte[] key, int value) {
        if (size == 1) {
            common = key.length > Long.BYTES ? key : NOTHING;
        } else if (compareWithCommon(key, 0, key.length) != 0) {
            refill(this, 0, size, Arrays.copyOf(common, Arrays.mismatch(common, key)));
        }
        put(place, key, value);
    }

    private void put(int place, byte[] key, int value) {
        int length = key.length - common.length;
        int at = ends[place - 1];
        int used = ends[size - 1];
        fit(size + 1, used + length);
        System.arraycopy(suffixes, at, suffixes, at + length, used - at);
        System.arraycopy(key, common.length, suffixes, at, length);
        System.arraycopy(words, place, words, place + 1, size - place);
        System.arraycopy(values, place, values, place + 1, size - place);
        for (int later = size++; later >= place; later--) {
            ends[later] = ends[later - 1] + length;
        }
        words[place] = wordOf(key, 0, key.length);
        values[place] = value;
    }

    /** The place must not be the first. */
    void remove(int place) {
        int length = ends[place] - ends[place - 1];
        System.arraycopy(suffixes, ends[place], suffixes, ends[place - 1], ends[size - 1] - ends[place]);
        size--;
        System.arraycopy(words, place + 1, words, place, size - place);
        System.arraycopy(values, place + 1, values, place, size - place);
        for (int later = place; later < size; later++) {
            ends[later] = ends[later + 1] - length;
        }
        fit(size, ends[size - 1]);
    }

    /** Moves the values from this place on to a new run. Each part must have at least two. */
    KeyRun split(int place) {
        var upper = new KeyRun(0);
        upper.refill(this, place, size, commonOf(place + 1, size - 1));
        refill(this, 0, place, commonOf(1, place - 1));
        return upper;
    }

    private byte[] commonOf(int firstPlace, int lastPlace) {
        byte[] first = key(firstPlace);
        int mismatch = Arrays.mismatch(first, key(lastPlace));
        return first.length <= Long.BYTES ? NOTHING : mismatch < 0 ? first : Arrays.copyOf(first, mismatch);
    }

    /** Makes this run a part of {@code source}, which may be this run itself. */
    private void refill(KeyRun source, int from, int to, byte[] newCommon) {
        var filled = new KeyRun(source.values[from]);
        filled.common = newCommon;
        for (int place = from + 1; place < to; place++) {
            filled.put(filled.size, source.key(place), source.values[place]);
        }
        size = filled.size;
        common = newCommon;
        words = Arrays.copyOf(filled.words, size);
        values = Arrays.copyOf(filled.values, size);
        ends = Arrays.copyOf(filled.ends, size);
        suffixes = Arrays.copyOf(filled.suffixes, ends[size - 1]);
    }

    private void fit(int places, int suffixBytes) {
        int capacity = capacityFor(places, words.length);
        if (capacity != words.length) {
            words = Arrays.copyOf(words, capacity);
            values = Arrays.copyOf(values, capacity);
            ends = Arrays.copyOf(ends, capacity);
        }
        int suffixCapacity = capacityFor(suffixBytes, suffixes.length);
        if (suffixCapacity != suffixes.length) {
            suffixes = Arrays.copyOf(suffixes, suffixCapacity);
        }
    }

    /** The index limits how much an external page store can hold, so arrays grow in small steps, and shrink again. */
    private static int capacityFor(int needed, int capacity) {
        int spare = needed / 8 + 8;
        return capacity >= needed && capacity <= needed + 2 * spare ? capacity : needed + spare;
    }

    /** Up to eight bytes as a number, padded with zeros. */
    static long word(byte[] key, int at, int length) {
        if (length >= Long.BYTES) {
            return Bytes.i64(key, at);
        }
        long word = 0;
        for (int i = 0; i < length; i++) {
            word |= Byte.toUnsignedLong(key[at + i]) << (Long.SIZE - Byte.SIZE * (i + 1));
        }
        return word;
    }
}
