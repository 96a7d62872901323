package io.tallystick.shard.store;

import io.tallystick.protocol.bytes.Buffer;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The pages or nodes that were used last, off the heap and up to a size. */
final class PageCache {
    /** An entry on the heap, and what the store adds to a page. */
    private static final int OVERHEAD_BYTES = 128;

    private record Held(long handle, int bytes) {}

    private final MemoryPageStore memory;
    private final long capacity;
    private final Map<Long, Held> held = new LinkedHashMap<>(16, 0.75f, true);
    private long used;

    PageCache(MemoryPageStore memory, long capacity) {
        this.memory = memory;
        this.capacity = capacity;
    }

    /** Whether the entry is cached. Asking counts as a use of the entry. */
    boolean has(long id) {
        return held.get(id) != null;
    }

    /** Appends the entry if it is cached, and returns whether it was. */
    boolean read(long id, Buffer out) {
        Held entry = held.get(id);
        if (entry != null) {
            memory.read(entry.handle, out);
        }
        return entry != null;
    }

    void put(long id, byte[] contents) {
        Held spare = take(id);
        int bytes = contents.length + OVERHEAD_BYTES;
        while (used + bytes > capacity && !held.isEmpty()) {
            release(spare);
            spare = take(held.keySet().iterator().next());
        }
        // Overwriting the entry that was evicted last saves the store from freeing one entry and finding room for
        // another.
        long handle = spare == null
                ? memory.put(contents, 0, contents.length)
                : memory.replace(spare.handle, contents, 0, contents.length, contents.length);
        held.put(id, new Held(handle, bytes));
        used += bytes;
    }

    void remove(long id) {
        release(take(id));
    }

    private @Nullable Held take(long id) {
        Held entry = held.remove(id);
        used -= entry == null ? 0 : entry.bytes;
        return entry;
    }

    private void release(@Nullable Held entry) {
        if (entry != null) {
            memory.remove(entry.handle);
        }
    }
}
