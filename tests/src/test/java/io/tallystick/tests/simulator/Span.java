package io.tallystick.tests.simulator;

import static io.tallystick.tests.support.TestCluster.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.client.Bounds;
import io.tallystick.client.Range;
import io.tallystick.client.Scan;
import io.tallystick.protocol.bytes.Bytes;
import java.util.Optional;

/** The ASCII keys from one bound up to, but not including, another. */
record Span(String from, String to) {
    static Span of(String key) {
        return new Span(key, key + "\0");
    }

    static Span prefix(String prefix) {
        return new Span(prefix, text(Bytes.endOfPrefix(bytes(prefix))));
    }

    static String text(byte[] key) {
        return new String(key, UTF_8);
    }

    boolean contains(String key) {
        return from.compareTo(key) <= 0 && key.compareTo(to) < 0;
    }

    /** Whether the other span lies inside this one, and is not empty. */
    boolean encloses(Span other) {
        return contains(other.from) && other.contains(other.from) && other.to.compareTo(to) <= 0;
    }

    Range range() {
        return Range.all().from(bytes(from)).to(bytes(to));
    }

    /** What a scan of this span left for the next. */
    Optional<Span> restAfter(Scan scan) {
        return scan.rest().map(rest -> new Span(text(Bounds.lower(rest)), text(Bounds.upper(rest))));
    }

    /** The part of which a scan of this span claims to show every key. A reverse scan leaves the span's start. */
    Span coveredBy(Scan scan) {
        return restAfter(scan)
                .map(rest -> rest.from.equals(from) ? new Span(rest.to, to) : new Span(from, rest.from))
                .orElse(this);
    }

    @Override
    public String toString() {
        return equals(of(from)) ? from : "[" + from + ", " + to + ")";
    }
}
