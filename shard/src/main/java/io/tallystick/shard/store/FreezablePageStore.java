package io.tallystick.shard.store;

import java.util.concurrent.CompletableFuture;

/** A backing that can keep its state of one instant, durably and without copying it, as part of a checkpoint. */
public interface FreezablePageStore extends ExternalPageStore {
    /** Is told what the index must know of a page. */
    interface Catalogue {
        void page(int slot, byte[] firstKey, int bytes, int cells);
    }

    /** Keeps all that has been written, and returns a name for it. No write may be under way. */
    String freeze();

    /** In place of {@link #open}: starts from a frozen state, without reading its pages. Returns false if that is damaged. */
    boolean thaw(String name);

    /** Lists the pages that were thawed. */
    void list(Catalogue catalogue);

    /** Starts reclaiming space in the background, if the store takes far more than its pages do. Completes when that has ended. */
    CompletableFuture<?> reclaim(long pageBytes);

    /** Whether so much is kept only for the last frozen state that a new checkpoint would pay. */
    boolean holdsDeadPages();
}
