package io.tallystick.shard.store;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cell.Page;
import io.tallystick.protocol.verifier.TableShape;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Pages and page table nodes in an {@link ExternalPageStore}, behind bounded caches. Nodes have a cache of their own, or cold pages would evict them. */
public final class ExternalPages extends Pages {
    /** Memory, in bytes. */
    public record Sizes(long pageCache, long nodeCache, long unwritten) {}

    private final ExternalPageStore store;
    private final MemoryPageStore memory;
    private final PageCache pages;
    private final PageCache nodes;
    private final WriteBehind unwritten;
    private final Fetches fetches;

    /** How much may be read ahead without evicting pages that were read ahead earlier and are not used yet. */
    private final long aheadBytes;

    /** Takes ownership of both stores. {@code threads} must run one more task at once than {@code store} has parallel reads. */
    public ExternalPages(ExternalPageStore store, MemoryPageStore memory, Sizes sizes, Executor threads) {
        this.store = store;
        this.memory = memory;
        this.pages = new PageCache(memory, sizes.pageCache);
        this.nodes = new PageCache(memory, sizes.nodeCache);
        this.unwritten = new WriteBehind(store, threads, sizes.unwritten);
        this.fetches = new Fetches(store, threads, this::arrived);
        this.aheadBytes = sizes.pageCache / 8;
    }

    @Override
    public void open() {
        store.open();
    }

    @Override
    public boolean canFreeze() {
        return store instanceof FreezablePageStore;
    }

    @Override
    public FreezablePageStore freezable() {
        return (FreezablePageStore) store;
    }

    @Override
    public CompletableFuture<String> freeze() {
        return unwritten.then(freezable()::freeze);
    }

    @Override
    public void read(int pageNumber, Buffer out) {
        get(pageNumber, out);
    }

    @Override
    public void readNode(int slot, Buffer out) {
        get(ExternalPageStore.nodeId(slot), out);
    }

    private void get(long id, Buffer out) {
        fetches.await(id);
        if (!cacheOf(id).read(id, out)) {
            byte[] contents = unwritten.find(id);
            if (contents == null) {
                contents = store.read(new long[] {id})[0];
                if (!arrived(id, contents)) {
                    return;
                }
            }
            out.raw(contents);
        }
    }

    /** Caches an entry that was read. Returns false if the entry is missing, or longer than anything that was written. */
    private boolean arrived(long id, byte[] contents) {
        boolean whole = contents.length > 0 && contents.length <= Page.MAX_BYTES;
        if (whole) {
            cacheOf(id).put(id, contents);
        } else {
            store.lost();
        }
        return whole;
    }

    @Override
    void keep(int pageNumber, boolean replacing, byte[] bytes, int at, int length, int room) {
        set(pageNumber, Arrays.copyOfRange(bytes, at, at + length));
    }

    @Override
    void drop(int pageNumber) {
        set(pageNumber, ExternalPageStore.NOTHING);
    }

    @Override
    public void writeNode(int slot, byte[] bytes, int at, int length) {
        set(ExternalPageStore.nodeId(slot), Arrays.copyOfRange(bytes, at, at + length));
    }

    private void set(long id, byte[] contents) {
        fetches.forget(id);
        if (contents.length == 0) {
            cacheOf(id).remove(id);
        } else {
            cacheOf(id).put(id, contents);
        }
        unwritten.put(id, contents);
    }

    /** Whether the page is in memory, or is being fetched. */
    boolean isNear(int pageNumber) {
        return isAtHand(pageNumber) || fetches.isUnderWay(pageNumber);
    }

    private boolean isAtHand(long id) {
        return cacheOf(id).has(id) || unwritten.find(id) != null;
    }

    @Override
    public void wantNode(int slot) {
        want(ExternalPageStore.nodeId(slot), TableShape.NODE_BYTES);
    }

    /** Adds a page or node of about this size to the next {@link #fetch}. */
    void want(long id, int bytes) {
        if (!isAtHand(id)) {
            fetches.want(id, bytes);
        }
    }

    /** Whether the next {@link #fetch} has room for more. */
    boolean mayWant() {
        return fetches.wantedBytes() < aheadBytes;
    }

    /** Whether so much is being fetched that reading further ahead would only waste the cache. */
    boolean isBusy() {
        return fetches.bytesUnderWay() > aheadBytes;
    }

    /** Starts reading what is wanted. Completes, on any thread, when all of it has been read. */
    CompletableFuture<?> fetch() {
        return fetches.start();
    }

    @Override
    public void poll() {
        fetches.poll();
        unwritten.poll();
    }

    @Override
    public void flush() {
        unwritten.flush();
    }

    private PageCache cacheOf(long id) {
        return ExternalPageStore.isNode(id) ? nodes : pages;
    }

    @Override
    MemoryPageStore memory() {
        return memory;
    }

    @Override
    long heapBytes() {
        return 0;
    }

    @Override
    long residentBytes() {
        return 0;
    }

    static <T extends @Nullable Object> T await(CompletableFuture<T> work) {
        try {
            return work.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : e;
        }
    }

    @Override
    public void close() {
        fetches.finish();
        unwritten.finish();
        store.close();
        memory.close();
    }
}
