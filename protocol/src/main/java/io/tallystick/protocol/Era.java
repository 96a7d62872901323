package io.tallystick.protocol;

/** A generation and an incarnation packed in one {@code long}, so that later eras are larger numbers. */
public final class Era {
    private Era() {}

    public static long of(int generation, int incarnation) {
        return (long) generation << Integer.SIZE | Integer.toUnsignedLong(incarnation);
    }

    public static int generation(long era) {
        return (int) (era >>> Integer.SIZE);
    }

    public static int incarnation(long era) {
        return (int) era;
    }

    public static String toString(long era) {
        return generation(era) + "." + Integer.toUnsignedString(incarnation(era));
    }
}
