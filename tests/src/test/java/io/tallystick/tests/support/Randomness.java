package io.tallystick.tests.support;

import java.util.Random;

/** Random choices for a test. Each seed is printed, and {@code -Dtallystick.seed} replaces it. */
public final class Randomness {
    private Randomness() {}

    /** Makes other choices in each run. */
    public static Random fresh() {
        return seeded(new Random().nextLong());
    }

    public static Random seeded(long usualSeed) {
        long seed = Long.getLong("tallystick.seed", usualSeed);
        System.out.println("Random choices follow -Dtallystick.seed=" + seed);
        return new Random(seed);
    }
}
