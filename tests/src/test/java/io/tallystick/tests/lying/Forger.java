package io.tallystick.tests.lying;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.cell.Cell;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Makes well-formed cells that are false, from the parts of those that it has seen and from parts of its own. */
final class Forger {
    private final Random random;
    private final List<byte[]> seen = new ArrayList<>();
    private final Map<String, List<byte[]>> seenByKey = new HashMap<>();

    Forger(Random random) {
        this.random = random;
    }

    void see(byte[] cell) {
        List<byte[]> past = seenByKey.computeIfAbsent(text(Cell.key(cell, 0)), key -> new ArrayList<>());
        if (past.isEmpty() || !Arrays.equals(past.get(past.size() - 1), cell)) {
            past.add(cell);
            seen.add(cell);
        }
    }

    /**
     * A cell to show in place of {@code truth}, which it has seen, to a step that wants the key {@code wanted}. Each part
     * is forged or left true by itself, since a lie that is mostly true gets furthest.
     */
    byte[] forge(byte[] truth, String wanted) {
        byte[] past = any(seenByKey.get(text(Cell.key(truth, 0))));
        if (random.nextInt(8) == 0) {
            return random.nextBoolean() ? past : any(seen);
        }
        byte[] key = random.nextInt(5) == 0 ? key(wanted) : Cell.key(truth, 0);
        byte[] next = random.nextInt(3) == 0 ? key(wanted) : Cell.next(truth, 0);
        byte[] value = random.nextInt(2) == 0 ? value(past) : valueOf(truth);
        var cell = new Buffer();
        Cell.appendHeader(cell, 0, key.length, next.length, value.length);
        cell.raw(random.nextInt(5) == 0 ? version(past) : truth, Cell.VERSION_OFFSET, Cell.VERSION_BYTES);
        return cell.raw(key).raw(next).raw(value).toArray();
    }

    /** A key on either side of the wanted one. The empty key starts the chain, and as a next key ends it. */
    private byte[] key(String wanted) {
        String known = text(Cell.key(any(seen), 0));
        return any(List.of(known, known, known + "!", wanted, wanted + "!", "")).getBytes(ISO_8859_1);
    }

    private byte[] value(byte[] past) {
        byte[] value = valueOf(random.nextInt(4) == 0 ? any(seen) : past);
        if (value.length > 0 && random.nextInt(3) == 0) {
            value[value.length - 1] ^= 1;
        }
        return value;
    }

    /** A cell with a version that this key had, or another key had, or that a write is about to be given. */
    private byte[] version(byte[] past) {
        if (random.nextBoolean()) {
            return random.nextBoolean() ? past : any(seen);
        }
        byte[] coming = seen.get(seen.size() - 1).clone();
        Bytes.putI64(coming, Cell.VERSION_OFFSET + Long.BYTES, Cell.sequence(coming, 0) + 1 + random.nextInt(3));
        return coming;
    }

    static byte[] valueOf(byte[] cell) {
        return Arrays.copyOfRange(cell, Cell.valueAt(cell, 0), cell.length);
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    static String text(byte[] key) {
        return new String(key, ISO_8859_1);
    }
}
