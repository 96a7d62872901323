package io.tallystick.bench.load;

/** How often each record is asked for. */
public enum Skew {
    /** Zipf 0.99 over the records, with the popular ones scattered evenly over the key space. */
    ZIPF,
    UNIFORM
}
