package io.tallystick.client;

/** Shows a test what the API keeps to itself. */
public final class Bounds {
    private Bounds() {}

    public static byte[] lower(Range range) {
        return range.lower().clone();
    }
}
