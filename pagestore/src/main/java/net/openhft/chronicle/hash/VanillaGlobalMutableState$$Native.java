package net.openhft.chronicle.hash;

import static java.util.Objects.requireNonNull;

import net.openhft.chronicle.bytes.BytesStore;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/**
 * Five numbers in a Chronicle Map's header. Chronicle looks for a class of this name, and otherwise writes one and runs
 * javac on it, which a JRE lacks. The layout is not Chronicle's own, so it suits only maps that have no file.
 */
@NullMarked
@SuppressWarnings({"rawtypes", "IdentifierName"}) // Chronicle's interface and its choice of name.
public final class VanillaGlobalMutableState$$Native implements VanillaGlobalMutableState {
    private static final int BULKS = 0;
    private static final int FREE_TIER = 8;
    private static final int TIERS_IN_USE = 16;
    private static final int HEADERS = 24;
    private static final int SIZE = 32;
    private static final int BYTES = 40;

    private @Nullable BytesStore<?, ?> store;
    private long offset;

    @Override
    public void bytesStore(BytesStore newStore, long newOffset, long length) {
        store = newStore;
        offset = newOffset;
    }

    @Override
    public @Nullable BytesStore<?, ?> bytesStore() {
        return store;
    }

    @Override
    public long offset() {
        return offset;
    }

    @Override
    public long maxSize() {
        return BYTES;
    }

    @Override
    public int getAllocatedExtraTierBulks() {
        return (int) read(BULKS);
    }

    @Override
    public void setAllocatedExtraTierBulks(int value) {
        write(BULKS, value);
    }

    @Override
    public long getFirstFreeTierIndex() {
        return read(FREE_TIER);
    }

    @Override
    public void setFirstFreeTierIndex(long value) {
        write(FREE_TIER, value);
    }

    @Override
    public long getExtraTiersInUse() {
        return read(TIERS_IN_USE);
    }

    @Override
    public void setExtraTiersInUse(long value) {
        write(TIERS_IN_USE, value);
    }

    @Override
    public long getSegmentHeadersOffset() {
        return read(HEADERS);
    }

    @Override
    public void setSegmentHeadersOffset(long value) {
        write(HEADERS, value);
    }

    @Override
    public long getDataStoreSize() {
        return read(SIZE);
    }

    @Override
    public void setDataStoreSize(long value) {
        write(SIZE, value);
    }

    @Override
    public long addDataStoreSize(long more) {
        write(SIZE, read(SIZE) + more);
        return read(SIZE);
    }

    private long read(int field) {
        return requireNonNull(store).readLong(offset + field);
    }

    private void write(int field, long value) {
        requireNonNull(store).writeLong(offset + field, value);
    }
}
