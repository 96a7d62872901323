package io.tallystick.protocol.request;

import io.tallystick.protocol.bytes.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The keys and ranges that some requests read or write, whether or not those keys are present. Reads share a key, and a write
 * shares it with nothing. The requests' bytes must not change while their locks are held.
 */
public final class Locks {
    /** One key or range of one request. Locks on the same key are told apart by their serial numbers. */
    public static final class Lock implements Comparable<Lock> {
        private final Op op;
        private final byte[] bytes;
        private final int keyAt;
        private final int keyLength;
        private final int endAt;
        private final int endLength;
        private final long serial;

        private Lock(Request operation, long serial) {
            this.op = operation.op();
            this.bytes = operation.bytes;
            this.keyAt = operation.keyAt;
            this.keyLength = operation.keyLength;
            this.endAt = operation.endAt;
            this.endLength = operation.endLength;
            this.serial = serial;
        }

        private int compareKey(Lock other) {
            return Bytes.compare(bytes, keyAt, keyLength, other.bytes, other.keyAt, other.keyLength);
        }

        /** Whether this range goes on beyond the other's key. */
        private boolean passes(Lock other) {
            return endLength == 0
                    || Bytes.compare(bytes, endAt, endLength, other.bytes, other.keyAt, other.keyLength) > 0;
        }

        private boolean endsAfter(Lock range) {
            return range.endLength > 0
                    && (endLength == 0
                            || Bytes.compare(bytes, endAt, endLength, range.bytes, range.endAt, range.endLength) > 0);
        }

        @Override
        public int compareTo(Lock other) {
            int order = compareKey(other);
            return order != 0 ? order : Long.compare(serial, other.serial);
        }
    }

    private final TreeSet<Lock> written = new TreeSet<>();
    private final TreeSet<Lock> read = new TreeSet<>();
    private final TreeSet<Lock> ranges = new TreeSet<>();

    /** The ranges that end later than all that start before them, so that one look-up tests a key. Null when out of date. */
    private @Nullable TreeSet<Lock> furthest;

    private long serial;

    public boolean isEmpty() {
        return written.isEmpty() && read.isEmpty() && ranges.isEmpty();
    }

    /** Locks all that a request names, whatever is locked already. Throws if the request is malformed. */
    public List<Lock> add(byte[] bytes, int at, int length) {
        var locks = new ArrayList<Lock>();
        Request.forEachOnKeys(bytes, at, length, operation -> locks.add(new Lock(operation, ++serial)));
        locks.forEach(lock -> setOf(lock).add(lock));
        return locks;
    }

    public void remove(List<Lock> locks) {
        locks.forEach(lock -> setOf(lock).remove(lock));
    }

    /** The caller is about to change the set. */
    private NavigableSet<Lock> setOf(Lock lock) {
        if (lock.op.target == Op.Target.RANGE) {
            furthest = null;
            return ranges;
        }
        return lock.op.writesKey() ? written : read;
    }

    /** Whether a request would write what is locked, or read what is locked for writing. Throws if it is malformed. */
    public boolean blocks(byte[] bytes, int at, int length) {
        return !isEmpty() && !Request.forEachOnKeys(bytes, at, length, operation -> !blocks(operation));
    }

    private boolean blocks(Request operation) {
        var first = new Lock(operation, 0);
        Lock writer = written.ceiling(first);
        if (first.op.target == Op.Target.RANGE) {
            return writer != null && first.passes(writer);
        }
        if (writer != null && writer.compareKey(first) == 0) {
            return true;
        }
        if (!first.op.writesKey()) {
            return false;
        }
        Lock reader = read.ceiling(first);
        Lock range = furthest().floor(new Lock(operation, Long.MAX_VALUE));
        return (reader != null && reader.compareKey(first) == 0) || (range != null && range.passes(first));
    }

    private NavigableSet<Lock> furthest() {
        if (furthest == null) {
            furthest = new TreeSet<>();
            for (Lock range : ranges) {
                if (furthest.isEmpty() || range.endsAfter(furthest.last())) {
                    furthest.add(range);
                }
            }
        }
        return furthest;
    }
}
