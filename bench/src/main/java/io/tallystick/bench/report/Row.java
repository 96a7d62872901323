package io.tallystick.bench.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;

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

    /** The name, our figure, the baseline's, the ratio, the target, whether that is met, and the worst delay. */
    List<String> columns() {
        return List.of(
                name,
                figure(ours) + " " + unit,
                figure(baseline) + " " + unit,
                String.format(Locale.ROOT, "%.2f", ratio()),
                target.text(),
                !target.exists() ? "" : target.isMetBy(ratio()) ? "yes" : "no",
                worstDelayNanos == 0 ? "" : figure(worstDelayNanos / 1e6) + " ms");
    }

    /** Three digits, which is more than a shared machine repeats. */
    private static String figure(double value) {
        BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3));
        return value < 1000 ? rounded.toPlainString() : String.format(Locale.ROOT, "%,d", rounded.longValue());
    }
}
