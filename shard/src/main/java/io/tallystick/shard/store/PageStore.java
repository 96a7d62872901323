package io.tallystick.shard.store;

/** Keeps immutable pages. It need not be honest: the verifier checks each page that is read. One thread uses it. */
public interface PageStore extends AutoCloseable {
    /** Keeps a page, and returns the handle to ask for it by. */
    long put(byte[] page);

    /** The page, or no bytes at all if the store has lost it. */
    byte[] get(long handle);

    /** Frees a page and keeps another, in the same place if it can. Returns the new page's handle. */
    default long replace(long handle, int length, byte[] page) {
        remove(handle, length);
        return put(page);
    }

    /** Frees a page, which was {@code length} bytes long. */
    void remove(long handle, int length);

    @Override
    void close();
}
