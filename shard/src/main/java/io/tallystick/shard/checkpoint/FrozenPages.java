package io.tallystick.shard.checkpoint;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.verifier.TableShape;
import java.util.Arrays;
import java.util.Optional;

/**
 * Says that a checkpoint's pages are a frozen state of the page store. Only a shard's own checkpoints have one: a backup, or another replica, gets the pages themselves.
 *
 * @param root the root node of the page table
 */
public record FrozenPages(byte[] root, String name) {
    /** Empty if the block is any other. */
    public static Optional<FrozenPages> in(byte[] block) {
        int nameAt = 1 + TableShape.NODE_BYTES;
        if (block.length <= nameAt || block[0] != Blocks.FROZEN_PAGES) {
            return Optional.empty();
        }
        String name = new String(block, nameAt, block.length - nameAt, US_ASCII);
        return Optional.of(new FrozenPages(Arrays.copyOfRange(block, 1, nameAt), name));
    }

    byte[] block() {
        byte[] ascii = name.getBytes(US_ASCII);
        return new Buffer().u8(Blocks.FROZEN_PAGES).raw(root).raw(ascii).toArray();
    }
}
