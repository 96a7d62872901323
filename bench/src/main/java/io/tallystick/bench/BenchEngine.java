package io.tallystick.bench;

/** One shard in this process, with no network and no disk. */
interface BenchEngine {
    /** Takes a frame's worth of requests. It may return before they have run, but only by a bounded number of frames. */
    void submit(byte[] requests);

    /** Waits until everything submitted has run and, if verified, is final. Returns the number of keys. */
    long settle();

    /** The longest wait from a reply to its becoming final, since the last call. */
    long takeWorstDelayNanos();

    int deferredCells();

    void release();
}
