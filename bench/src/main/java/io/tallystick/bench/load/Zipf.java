package io.tallystick.bench.load;

import java.util.stream.IntStream;

/**
 * Ranks under Zipf 0.99, by the method of Gray and others that YCSB uses. YCSB's own class takes longer to draw one than
 * the engines take to run it, which would pull every ratio towards one.
 */
public final class Zipf {
    private static final double THETA = 0.99;
    private static final int SUMMED_TERMS = 10_000;
    private static final double FIRST_TWO = 1 + Math.pow(0.5, THETA);

    private final int items;
    private final double zeta;
    private final double eta;

    public Zipf(int items) {
        this.items = items;
        int summed = Math.min(items, SUMMED_TERMS);
        double head = IntStream.rangeClosed(1, summed)
                .mapToDouble(i -> Math.pow(i, -THETA))
                .sum();
        zeta = head + (Math.pow(items + 0.5, 1 - THETA) - Math.pow(summed + 0.5, 1 - THETA)) / (1 - THETA);
        eta = (1 - Math.pow(2.0 / items, 1 - THETA)) / (1 - FIRST_TWO / zeta);
    }

    /** The rank, from 0, for a uniform number between 0 and 1. */
    public int rank(double uniform) {
        if (uniform * zeta < FIRST_TWO) {
            return uniform * zeta < 1 ? 0 : 1;
        }
        // The exponent, 1 / (1 - THETA), is 100.
        double x = eta * uniform - eta + 1;
        double x5 = x * x * (x * x) * x;
        double x25 = x5 * x5 * (x5 * x5) * x5;
        return Math.min(items - 1, (int) (items * (x25 * x25 * (x25 * x25))));
    }
}
