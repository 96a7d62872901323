package io.tallystick.shard.store;

/** Receives the store as it was at one instant, piece by piece and in no particular order, while it goes on changing. */
public interface CheckpointContents {
    void page(int pageNumber, byte[] bytes, int at, int length);

    /** A cell that was deferred. They come in the order in which the verifier is shown them. */
    void cell(byte[] bytes, int cell);
}
