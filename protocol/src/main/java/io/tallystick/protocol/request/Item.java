package io.tallystick.protocol.request;

/** The tags of the items in a result's payload. Keys are {@code length:u16 | bytes}, values {@code i32 | bytes}. */
public final class Item {
    /** A get found nothing. */
    public static final int ABSENT = 0;
    /** A get found {@code version | value}. */
    public static final int FOUND = 1;
    /** A scan found {@code key | version | value}. */
    public static final int ROW = 2;
    /** A scan or count ends with {@code keys:i32}, having proved that its range holds no more. */
    public static final int COMPLETE = 3;
    /** A scan or count ends with {@code keys:i32 | key}, where the key is the first that it did not reach. */
    public static final int PARTIAL = 4;

    /** A read of the feed has reached its end, but a prepared part may yet write in its range. */
    public static final int LOCKED = 5;

    private Item() {}
}
