package io.tallystick.bench.report;

/** What a row's ratio should be. A row with no bound is only reported. */
public record Target(double bound, boolean upper) {
    public static final Target NONE = new Target(Double.NaN, false);

    public static Target atLeast(double bound) {
        return new Target(bound, false);
    }

    public static Target atMost(double bound) {
        return new Target(bound, true);
    }

    boolean exists() {
        return !Double.isNaN(bound);
    }

    boolean isMetBy(double ratio) {
        return upper ? ratio <= bound : ratio >= bound;
    }

    String text() {
        return exists() ? (upper ? "<= " : ">= ") + bound : "report";
    }
}
