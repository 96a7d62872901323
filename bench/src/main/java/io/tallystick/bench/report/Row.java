package io.tallystick.bench.report;

/**
 * Our figure and its baseline's, from the same run.
 *
 * @param worstDelayNanos the longest that one of our replies waited to become final, or 0 if that was not measured
 */
public record Row(String name, double ours, double baseline, String unit, Target target, long worstDelayNanos) {
    public Row(String name, double ours, double baseline, String unit, Target target) {
        this(name, ours, baseline, unit, target, 0);
    }

    double ratio() {
        return ours / baseline;
    }
}
