package io.tallystick.shard.store;

import java.util.concurrent.CompletableFuture;

/** A store that can freeze its state, durably and without copying it, so that a checkpoint only has to name that state. */
public interface FreezablePageStore extends ExternalPageStore {
    /** Receives what the leaf index needs to know about each page. */
    interface Catalogue {
        void page(int pageNumber, byte[] firstKey, int bytes, int cells);
    }

    /** Freezes all that has been written, and returns the frozen state's name. No write may be under way. */
    String freeze();

    /** In place of {@link #open}: starts from a frozen state, without reading its pages. Returns false if that is damaged. */
    boolean thaw(String name);

    /** Lists the pages that were thawed. */
    void list(Catalogue catalogue);

    /**
     * Starts reclaiming space in the background, if the store takes half as much again as its pages do, and {@code slackBytes} more.
     * Completes when the reclaiming has ended.
     */
    CompletableFuture<?> reclaim(long pageBytes, long slackBytes);

    /** Whether the last frozen state holds so many dead pages that a new checkpoint is worth its cost. */
    boolean holdsDeadPages();
}
