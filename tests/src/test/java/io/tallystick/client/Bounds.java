package io.tallystick.client;

/** Gives tests a range's bounds, which the public API hides. */
public final class Bounds {
    private Bounds() {}

    public static byte[] lower(Range range) {
        return range.lower().clone();
    }

    public static byte[] upper(Range range) {
        return range.upper().clone();
    }
}
