package io.tallystick.bench.report;

import io.tallystick.bench.load.Details;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Our figure and its baseline's, from the same run.
 *
 * @param worstDelayNanos the longest that one of our replies waited to become final, or 0 if that was not measured
 * @param details ours and then the baseline's, or none
 */
public record Row(
        String name,
        double ours,
        double baseline,
        String unit,
        Target target,
        long worstDelayNanos,
        List<Details> details) {
    public Row(String name, double ours, double baseline, String unit, Target target, long worstDelayNanos) {
        this(name, ours, baseline, unit, target, worstDelayNanos, List.of());
    }

    public Row(String name, double ours, double baseline, String unit, Target target) {
        this(name, ours, baseline, unit, target, 0);
    }

    public Row with(Details own, Details ofBaseline) {
        return new Row(name, ours, baseline, unit, target, worstDelayNanos, List.of(own, ofBaseline));
    }

    double ratio() {
        return ours / baseline;
    }

    /** The name, our figure, the baseline's, the ratio, the target, whether that is met, the worst delay, and the four details. */
    List<String> columns() {
        return List.of(
                name,
                figure(ours) + " " + unit,
                figure(baseline) + " " + unit,
                String.format(Locale.ROOT, "%.2f", ratio()),
                target.text(),
                !target.exists() ? "" : target.isMetBy(ratio()) ? "yes" : "no",
                worstDelayNanos == 0 ? "" : figure(worstDelayNanos / 1e6) + " ms",
                both(each -> figure(each.p99Micros() / 1e3)),
                both(each -> figure(each.p999Micros() / 1e3)),
                both(each -> String.format(Locale.ROOT, "%.2f", each.switches())),
                both(each -> String.format(Locale.ROOT, "%.3f", each.syncs())));
    }

    private String both(Function<Details, String> figure) {
        return details.stream().map(figure).collect(Collectors.joining(" / "));
    }

    /** Three digits, which is more than a shared machine repeats. */
    private static String figure(double value) {
        BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3));
        return value < 1000 ? rounded.toPlainString() : String.format(Locale.ROOT, "%,d", rounded.longValue());
    }
}
