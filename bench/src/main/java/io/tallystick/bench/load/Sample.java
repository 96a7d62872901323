package io.tallystick.bench.load;

import java.io.Serializable;

/**
 * One turn of one contender.
 *
 * @param worstDelayNanos the longest wait from a reply to its becoming final; 0 where that has no meaning
 * @param medianNanos of the time that a batch took, if that was recorded
 */
public record Sample(long operations, long nanos, long worstDelayNanos, long medianNanos, Details details)
        implements Serializable {
    public Sample(long operations, long nanos, long worstDelayNanos, long medianNanos) {
        this(operations, nanos, worstDelayNanos, medianNanos, Details.NONE);
    }

    public double perSecond() {
        return operations * 1e9 / nanos;
    }
}
