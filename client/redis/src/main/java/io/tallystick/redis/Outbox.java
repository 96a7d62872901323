package io.tallystick.redis;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.tallystick.redis.wire.Reply;
import io.tallystick.redis.wire.Request;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** A connection's replies, which go out in the order of its requests, and the limit on how many may be awaited. */
final class Outbox {
    private static final int FEWEST_AWAITED = 16;
    private static final int MOST_AWAITED = 4096;
    private static final long AWAITED_BYTES = 16 << 20;

    /** A place in the order. */
    final class Slot {
        private final boolean resp3;
        private long size;
        private @Nullable Reply reply;

        private Slot(boolean resp3, long requestSize) {
            this.resp3 = resp3;
            this.size = requestSize;
        }

        void fill(Reply with) {
            if (discarding) {
                return;
            }
            reply = with;
            bytes -= size;
            size = with.size();
            bytes += size;
            // A reply's size is not known before it comes, so the window opens while they are small.
            window = (int) Math.max(FEWEST_AWAITED, Math.min(Math.min(window + 1, MOST_AWAITED), AWAITED_BYTES / size));
        }
    }

    private final ArrayDeque<Slot> slots = new ArrayDeque<>();
    private int window = FEWEST_AWAITED;
    private long bytes;
    private boolean discarding;

    Slot reserve(Request request, boolean resp3) {
        var slot = new Slot(resp3, request.size());
        slots.add(slot);
        bytes += slot.size;
        return slot;
    }

    /** For when nobody is left to read them. */
    void discard() {
        discarding = true;
        slots.clear();
    }

    boolean hasRoom() {
        return slots.size() < window && bytes < AWAITED_BYTES;
    }

    boolean isEmpty() {
        return slots.isEmpty();
    }

    boolean hasReady() {
        return !slots.isEmpty() && slots.getFirst().reply != null;
    }

    long held() {
        return bytes;
    }

    void drainTo(ByteBuf out) {
        while (hasReady()) {
            Slot slot = slots.remove();
            requireNonNull(slot.reply).write(out, slot.resp3);
            bytes -= slot.size;
        }
    }
}
