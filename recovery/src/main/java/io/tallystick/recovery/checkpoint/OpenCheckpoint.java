package io.tallystick.recovery.checkpoint;

import static java.util.Objects.requireNonNull;

import io.tallystick.pagestore.rocksdb.FrozenRocks;
import io.tallystick.recovery.file.BlockReader;
import io.tallystick.shard.checkpoint.BlockSink;
import io.tallystick.shard.checkpoint.FrozenPages;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A checkpoint's file, and any frozen pages that it names, held open so that a running server can delete them meanwhile. */
public final class OpenCheckpoint implements Closeable {
    private final BlockReader blocks;
    private final List<byte[]> firstBlocks = new ArrayList<>();
    private @Nullable FrozenRocks pages;

    /** With {@code whole}, a block that names frozen pages is replaced by blocks that hold those pages. */
    public OpenCheckpoint(Path file, boolean whole) throws IOException {
        blocks = new BlockReader(FileCheckpoints.FORMAT, file);
        try {
            for (int i = 0; i < 2; i++) {
                byte[] block = blocks.next();
                Optional<FrozenPages> frozen =
                        block == null || i == 0 || !whole ? Optional.empty() : FrozenPages.in(block);
                if (frozen.isPresent()) {
                    Path directory = requireNonNull(file.toAbsolutePath().getParent());
                    pages = new FrozenRocks(directory, frozen.get().name());
                } else if (block != null) {
                    firstBlocks.add(block);
                }
            }
        } catch (IOException | RuntimeException e) {
            blocks.close();
            throw e;
        }
    }

    public long bytes() {
        return blocks.size() + (pages == null ? 0 : pages.bytes());
    }

    /** Gives {@code sink} every block. It may be called only once. */
    public void copyTo(BlockSink sink) throws IOException {
        for (byte[] block : firstBlocks) {
            sink.add(block);
        }
        if (pages != null) {
            pages.copyTo(sink);
        }
        for (byte[] block; (block = blocks.next()) != null; ) {
            sink.add(block);
        }
    }

    /** Why reading stopped short, if it did. */
    public Optional<String> damage() {
        return blocks.damage().or(() -> pages == null ? Optional.empty() : pages.damage());
    }

    @Override
    public void close() throws IOException {
        if (pages != null) {
            pages.close();
        }
        blocks.close();
    }
}
