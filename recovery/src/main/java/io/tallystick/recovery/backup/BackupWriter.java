package io.tallystick.recovery.backup;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.recovery.file.BlockFormat;
import io.tallystick.shard.DurableFiles;
import io.tallystick.shard.checkpoint.BlockSink;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Writes a {@link BackupFile}. */
public final class BackupWriter implements BlockSink, Closeable {
    /** Synced this often, since one huge sync at the end would hold up a server's log on the same disk. */
    private static final int SYNC_BYTES = 8 << 20;

    private static final int WRITE_BYTES = 256 << 10;

    private final FileChannel file;
    private final Progress progress;
    private final Buffer unwritten = new Buffer().raw(BackupFile.FORMAT.header());
    private long syncedBytes;

    /** The file must not exist. Only its owner can read it, like the data that it holds. */
    public BackupWriter(Path path, byte[] manifest, Progress progress) throws IOException {
        this.file = DurableFiles.create(path, true);
        this.progress = progress;
        BlockFormat.appendBlock(unwritten, manifest);
    }

    @Override
    public void add(byte[] block) throws IOException {
        BlockFormat.appendBlock(unwritten, block);
        progress.advance(BlockFormat.BLOCK_HEADER_BYTES + block.length);
        if (unwritten.size() >= WRITE_BYTES) {
            write();
        }
    }

    /** The size so far, which {@link #rewind} can go back to. */
    public long size() throws IOException {
        write();
        return file.position();
    }

    public void rewind(long size) throws IOException {
        unwritten.clear();
        file.truncate(size);
        syncedBytes = Math.min(syncedBytes, size);
    }

    /** Overwrites the manifest with another of the same length. */
    public void replaceManifest(byte[] manifest) throws IOException {
        long end = size();
        file.position(BlockFormat.HEADER_BYTES);
        BlockFormat.appendBlock(unwritten, manifest);
        write();
        file.position(end);
    }

    /** Makes the file durable. */
    public void finish() throws IOException {
        write();
        file.force(true);
    }

    private void write() throws IOException {
        DurableFiles.write(file, ByteBuffer.wrap(unwritten.array(), 0, unwritten.size()));
        unwritten.clear();
        if (file.position() - syncedBytes >= SYNC_BYTES) {
            file.force(false);
            syncedBytes = file.position();
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
