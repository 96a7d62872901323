package io.tallystick.shard.checkpoint;

import io.tallystick.protocol.verifier.CheckpointSeal;
import io.tallystick.protocol.verifier.HashedTable;

/** The first byte of each block of a checkpoint. The cluster file is first, the seal last, and the rest in any order. */
public final class Blocks {
    static final int CLUSTER_FILE = 1;
    /** {@code (page number:i32 | page:bytes)*}. */
    static final int PAGES = 2;
    /** Cells, end to end. */
    static final int CELLS = 3;
    /** A {@link CheckpointSeal}. */
    static final int SEAL = 4;

    /** Like {@link #FROZEN_PAGES} under the first semantics, with the root node of a {@link HashedTable} before the name. */
    static final int FROZEN_HASHED_PAGES = 5;

    /** {@link FrozenPages}, as the second block, in place of any that hold pages. */
    static final int FROZEN_PAGES = 6;

    /** A {@link io.tallystick.protocol.request.PreparedPart}. These blocks come oldest first. */
    static final int PART = 7;

    /** A block of pages or cells is ended once it is this long. */
    static final int FULL_BYTES = 256 << 10;

    /** Room for the largest part, or for a seal whose lineage has a million incarnations. */
    public static final int MAX_BYTES = 17 << 20;

    private Blocks() {}
}
