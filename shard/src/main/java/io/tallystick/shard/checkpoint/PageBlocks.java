package io.tallystick.shard.checkpoint;

import io.tallystick.protocol.bytes.Buffer;
import java.util.Optional;

/** Packs pages into a checkpoint's blocks. */
public final class PageBlocks {
    private final Buffer block = new Buffer().u8(Blocks.PAGES);

    /** Returns a block, if this page has filled one. */
    public Optional<byte[]> add(int pageNumber, byte[] bytes, int at, int length) {
        block.i32(pageNumber).i32(length).raw(bytes, at, length);
        return block.size() >= Blocks.FULL_BYTES ? finish() : Optional.empty();
    }

    /** Returns the pages that are left over. */
    public Optional<byte[]> finish() {
        Optional<byte[]> last = block.size() > 1 ? Optional.of(block.toArray()) : Optional.empty();
        block.clear().u8(Blocks.PAGES);
        return last;
    }
}
