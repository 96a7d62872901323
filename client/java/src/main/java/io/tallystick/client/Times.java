package io.tallystick.client;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Times as a shard has them: in microseconds since 1970. */
final class Times {
    /** Far beyond any shard's clock, and far from overflow. */
    private static final long FURTHEST = (1L << 62) + (1L << 61);

    private static final long MICROS_IN_A_SECOND = 1_000_000;

    private Times() {}

    /** Rounds down. */
    static long micros(Instant time) {
        long furthest = FURTHEST / MICROS_IN_A_SECOND;
        return Math.max(-furthest, Math.min(furthest, time.getEpochSecond())) * MICROS_IN_A_SECOND
                + time.getNano() / 1000;
    }

    /** The last microsecond before this time. */
    static long justBefore(Instant time) {
        return micros(time) - (time.truncatedTo(ChronoUnit.MICROS).equals(time) ? 1 : 0);
    }

    static Instant instant(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }
}
