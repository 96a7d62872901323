package io.tallystick.client;

import static java.util.Objects.requireNonNull;

import io.tallystick.protocol.Limits;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A scan's progress through one range of one shard: the entries that are fetched and not yet handed over, and the rest. */
final class ScanCursor {
    private static final int MOST_IN_FLIGHT = 4;

    /** Fewer keys than this say too little about where the following ones lie. */
    private static final int FEWEST_ROWS_TO_GUESS_FROM = 64;

    /** How much of two keys is taken as a number, from where they first differ. */
    private static final int SIGNIFICANT_BYTES = 6;

    final int shard;
    final ArrayDeque<Entry> fetched = new ArrayDeque<>();
    private final Direction direction;
    private Range rest;

    /** Null before the first answer, and after the last. */
    private byte @Nullable [] resumeKey;

    // The first key of the last answer, and how many it had.
    private byte[] firstKey = new byte[0];
    private int rows;

    ScanCursor(int shard, Range range, Direction direction) {
        this.shard = shard;
        this.rest = range;
        this.direction = direction;
    }

    Range rest() {
        return rest;
    }

    void take(Decoders.Part answer) {
        fetched.addAll(answer.entries);
        resumeKey = answer.resumeKey;
        rows = answer.entries.size();
        firstKey = rows == 0 ? firstKey : answer.entries.get(0).sharedKey();
        rest = resumeKey == null ? rest : direction.rest(rest, resumeKey);
    }

    boolean isExhausted() {
        return fetched.isEmpty() && resumeKey == null;
    }

    /** No entry still to come from this cursor is visited before this key. */
    byte[] bound() {
        return fetched.isEmpty()
                ? requireNonNull(resumeKey)
                : fetched.getFirst().sharedKey();
    }

    /** How many rows each range of a {@link #split} should hold. It is less than fits in a reply, so that one is enough. */
    int rowsInASplit() {
        return rows - rows / 8;
    }

    /**
     * Divides the rest into ranges that can be asked for at once, on the guess that the keys go on as densely as they did in
     * the last answer. The ranges adjoin and each is proved by itself, so a bad guess costs only time.
     */
    List<ScanCursor> split(int wantedRows) {
        var cursors = new ArrayList<ScanCursor>();
        Range left = rest;
        if (rows >= FEWEST_ROWS_TO_GUESS_FROM) {
            for (byte[] key : guessKeys(Math.min(MOST_IN_FLIGHT - 1, (wantedRows - 1) / rowsInASplit()))) {
                if (left.contains(key)) {
                    cursors.add(new ScanCursor(shard, direction.covered(left, key), direction));
                    left = direction.rest(left, key);
                }
            }
        }
        cursors.add(new ScanCursor(shard, left, direction));
        return cursors;
    }

    /** Takes keys as numbers, and steps on from the resume key. */
    private List<byte[]> guessKeys(int count) {
        byte[] from = requireNonNull(resumeKey);
        int length = Math.min(Limits.KEY_BYTES, Arrays.mismatch(firstKey, from) + SIGNIFICANT_BYTES);
        BigInteger at = new BigInteger(1, Arrays.copyOf(from, length));
        BigInteger step = at.subtract(new BigInteger(1, Arrays.copyOf(firstKey, length)))
                .multiply(BigInteger.valueOf(rowsInASplit()))
                .divide(BigInteger.valueOf(rows));
        var keys = new ArrayList<byte[]>();
        for (at = at.add(step);
                keys.size() < count && step.signum() != 0 && at.signum() > 0 && at.bitLength() <= length * Byte.SIZE;
                at = at.add(step)) {
            // The bit in front keeps the leading zeros.
            keys.add(Arrays.copyOfRange(at.setBit(length * Byte.SIZE).toByteArray(), 1, length + 1));
        }
        return keys;
    }
}
