package io.tallystick.client;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The first entries of a range in key order, or from a {@link Tallystick#reverseScan reverse scan} its last entries in
 * descending order. No key between two of the entries is missing.
 */
public final class Scan {
    private final Range range;
    private final Direction direction;
    private final List<Entry> entries;
    private final byte @Nullable [] resumeKey;

    Scan(Range range, Direction direction, List<Entry> entries, byte @Nullable [] resumeKey) {
        this.range = range;
        this.direction = direction;
        this.entries = Collections.unmodifiableList(entries);
        this.resumeKey = resumeKey;
    }

    public List<Entry> entries() {
        return entries;
    }

    /** The part of the range that is still to be scanned; empty if the range was proved to hold nothing more. */
    public Optional<Range> rest() {
        return Optional.ofNullable(resumeKey).map(key -> direction.rest(range, key));
    }

    /** The part of the range that {@link #entries} covers completely. */
    Range covered() {
        return resumeKey == null ? range : direction.covered(range, resumeKey);
    }

    List<Entry> entriesInKeyOrder() {
        var ascending = new ArrayList<>(entries);
        if (direction == Direction.REVERSE) {
            Collections.reverse(ascending);
        }
        return ascending;
    }
}
