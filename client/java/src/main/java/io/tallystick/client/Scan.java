package io.tallystick.client;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The first entries of a range, in key order. No key between two of the entries is missing. */
public final class Scan {
    private final Range range;
    private final List<Entry> entries;
    private final byte @Nullable [] resumeKey;

    Scan(Range range, List<Entry> entries, byte @Nullable [] resumeKey) {
        this.range = range;
        this.entries = Collections.unmodifiableList(entries);
        this.resumeKey = resumeKey;
    }

    public List<Entry> entries() {
        return entries;
    }

    /** The part of the range that is still to be scanned; empty if the range was proved to hold nothing more. */
    public Optional<Range> rest() {
        return Optional.ofNullable(resumeKey).map(range::from);
    }

    /** The part of the range that {@link #entries} covers completely. */
    Range covered() {
        return resumeKey == null ? range : range.to(resumeKey);
    }
}
