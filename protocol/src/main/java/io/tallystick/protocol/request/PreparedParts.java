package io.tallystick.protocol.request;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.commit.Id;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.past.Span;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The parts that a shard holds, in the order in which they were prepared, with their locks and within their limits. */
public final class PreparedParts {
    /** What some parts take. */
    private static final class Usage {
        int parts;
        int locks;
        long bytes;

        void add(int sign, int moreLocks, int moreBytes) {
            parts += sign;
            locks += sign * moreLocks;
            bytes += (long) sign * moreBytes;
        }

        boolean isWithin(int mostParts, int mostLocks, int mostBytes) {
            return parts <= mostParts && locks <= mostLocks && bytes <= mostBytes;
        }
    }

    private final Map<Id, PreparedPart> byId = new LinkedHashMap<>();
    private final Map<Id, List<Locks.Lock>> held = new HashMap<>();
    private final Locks locks = new Locks();
    private final Usage total = new Usage();
    private final Map<PublicKey, Usage> byClient = new HashMap<>();
    private long removals;

    PreparedParts() {}

    /** Takes the part's locks. Returns false, with nothing changed, if the id has a part already or a limit would be passed. */
    public boolean add(PreparedPart part) {
        // Stops a second prepare from taking the place of one that has been voted for.
        if (byId.containsKey(part.id)) {
            return false;
        }
        List<Locks.Lock> taken = locks.add(part.bytes, part.at, part.length());
        byId.put(part.id, part);
        held.put(part.id, taken);
        Usage own = count(part, 1, taken.size());
        // Stops one client from filling trusted memory, or from leaving the others no room to prepare.
        boolean fits = own.isWithin(Limits.CLIENT_PARTS, Limits.CLIENT_LOCKS, Limits.CLIENT_PREPARED_BYTES)
                && total.isWithin(Limits.SHARD_PARTS, Limits.SHARD_LOCKS, Limits.SHARD_PREPARED_BYTES);
        if (!fits) {
            remove(part);
        }
        return fits;
    }

    void remove(PreparedPart part) {
        byId.remove(part.id);
        List<Locks.Lock> taken = Objects.requireNonNull(held.remove(part.id));
        locks.remove(taken);
        if (count(part, -1, taken.size()).parts == 0) {
            byClient.remove(part.client);
        }
        removals++;
    }

    private Usage count(PreparedPart part, int sign, int lockCount) {
        Usage own = byClient.computeIfAbsent(part.client, client -> new Usage());
        own.add(sign, lockCount, part.bytes.length);
        total.add(sign, lockCount, part.bytes.length);
        return own;
    }

    public @Nullable PreparedPart get(Id id) {
        return byId.get(id);
    }

    /** Oldest first. */
    public Collection<PreparedPart> all() {
        return Collections.unmodifiableCollection(byId.values());
    }

    public int count() {
        return total.parts;
    }

    public long bytes() {
        return total.bytes;
    }

    /** Rises whenever locks are released. */
    public long removals() {
        return removals;
    }

    /** See {@link Locks#blocks}. */
    public boolean block(byte[] bytes, int at, int length) {
        return total.parts > 0 && respectsLocks(bytes, at, length) && locks.blocks(bytes, at, length);
    }

    /** Whether a part may yet write in the range. */
    boolean mayWriteIn(Span range) {
        byte[] count = Op.COUNT.request(range.from, range.to);
        return block(count, 0, count.length);
    }

    private boolean respectsLocks(byte[] bytes, int at, int length) {
        return !LedgerRequest.isOne(bytes, at, length)
                || new LedgerRequest(bytes, at, length)
                        .respectsLocks(byId.values().iterator().next().time);
    }

    /** The SHA-256 of {@code part:bytes*}. */
    public byte[] digest() {
        var hash = new Sha256();
        byId.values().forEach(part -> hash.addI32(part.bytes.length).add(part.bytes));
        return hash.finish();
    }
}
