package io.tallystick.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.cluster.HashSlots;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.past.Span;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** The keys from one bound up to, but not including, another. Keys are ordered as unsigned bytes. */
public final class Range {
    private static final byte[] NO_BOUND = new byte[0];
    /** The smallest possible key. */
    private static final byte[] FIRST = {0};

    private final byte[] from;
    private final byte[] to;

    /** An empty {@code to} stands for no bound. */
    Range(byte[] from, byte[] to) {
        this.from = from;
        this.to = to;
    }

    public static Range all() {
        return new Range(NO_BOUND, NO_BOUND);
    }

    public static Range prefix(byte[] prefix) {
        return new Range(bound(prefix), Bytes.endOfPrefix(prefix));
    }

    /** The keys that start with this text in UTF-8. */
    public static Range prefix(String prefix) {
        return prefix(prefix.getBytes(UTF_8));
    }

    /** This key alone. */
    public static Range of(byte[] key) {
        return new Range(Operands.key(key).clone(), Bytes.successor(key));
    }

    /** The part of this range at or after {@code key}. */
    public Range from(byte[] key) {
        return Arrays.compareUnsigned(key, from) > 0 ? new Range(bound(key), to) : this;
    }

    /** The part of this range before {@code key}. */
    public Range to(byte[] key) {
        byte[] end = key.length == 0 ? FIRST : bound(key);
        return to.length == 0 || Arrays.compareUnsigned(end, to) < 0 ? new Range(from, end) : this;
    }

    Span span() {
        return new Span(from, to);
    }

    public boolean contains(byte[] key) {
        return span().contains(key);
    }

    /** The first key that the range can have. */
    public byte[] from() {
        return from.clone();
    }

    /** The key that the range stops before, or empty if it has no end. */
    public Optional<byte[]> to() {
        return Optional.of(to.clone()).filter(end -> end.length > 0);
    }

    byte[] lower() {
        return from;
    }

    byte[] upper() {
        return to;
    }

    /** Whether all its keys share a tag, which its lower bound has too. */
    boolean isWithinOneTag() {
        int close = HashSlots.tagEnd(from, 0, from.length);
        return close >= 0
                && to.length > 0
                && Arrays.compareUnsigned(to, Bytes.endOfPrefix(Arrays.copyOf(from, close + 1))) <= 0;
    }

    /** The shards that can hold a key of this range. */
    List<Integer> shards(Topology topology) {
        return isWithinOneTag() || (from.length > 0 && Arrays.equals(to, Bytes.successor(from)))
                ? List.of(topology.shardOf(from, 0, from.length))
                : IntStream.range(0, topology.shards().size()).boxed().toList();
    }

    private static byte[] bound(byte[] key) {
        if (key.length > Limits.BOUND_BYTES) {
            throw Operands.tooLong("a range's bound", key.length, Limits.BOUND_BYTES);
        }
        return key.clone();
    }

    @Override
    public String toString() {
        return "[" + new String(from, UTF_8) + ", " + (to.length == 0 ? "end" : new String(to, UTF_8)) + ")";
    }
}
