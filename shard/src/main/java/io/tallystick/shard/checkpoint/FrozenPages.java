package io.tallystick.shard.checkpoint;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.verifier.HashedTable;
import java.util.Optional;

/**
 * Says that a checkpoint's pages are a frozen state of the page store. Only a shard's own checkpoints have one: a backup, or another replica, gets the pages themselves.
 */
public record FrozenPages(String name) {
    /** Empty if the block is any other. */
    public static Optional<FrozenPages> in(byte[] block) {
        int kind = block.length == 0 ? 0 : block[0];
        int nameAt = kind == Blocks.FROZEN_HASHED_PAGES ? 1 + HashedTable.NODE_BYTES : 1;
        if (block.length <= nameAt || (kind != Blocks.FROZEN_PAGES && kind != Blocks.FROZEN_HASHED_PAGES)) {
            return Optional.empty();
        }
        String name = new String(block, nameAt, block.length - nameAt, US_ASCII);
        return Optional.of(new FrozenPages(name));
    }

    byte[] block() {
        byte[] ascii = name.getBytes(US_ASCII);
        return new Buffer().u8(Blocks.FROZEN_PAGES).raw(ascii).toArray();
    }
}
