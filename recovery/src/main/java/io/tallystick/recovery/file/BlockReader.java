package io.tallystick.recovery.file;

import io.tallystick.protocol.bytes.Bytes;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a file in a {@link BlockFormat} as far as it is whole. */
public final class BlockReader implements Closeable {
    private final BlockFormat format;
    private final Path path;
    private final InputStream in;
    private final long size;
    private long wholeBytes;
    private boolean ended;

    public BlockReader(BlockFormat format, Path path) throws IOException {
        this(format, path, 0);
    }

    /** Starts at {@code offset}, which is 0 or what {@link #wholeBytes} once was. */
    public BlockReader(BlockFormat format, Path path, long offset) throws IOException {
        this.format = format;
        this.path = path;
        this.size = Files.size(path);
        this.in = new BufferedInputStream(Files.newInputStream(path), 1 << 16);
        this.wholeBytes = in.skip(offset);
    }

    public long size() {
        return size;
    }

    /** The next block's payload, or null at the end of the file or at the first thing that is not a whole block. */
    public byte @Nullable [] next() throws IOException {
        byte[] payload = ended ? null : read();
        ended = payload == null;
        return payload;
    }

    private byte @Nullable [] read() throws IOException {
        if (wholeBytes == 0) {
            if (!format.isHeader(in.readNBytes(BlockFormat.HEADER_BYTES))) {
                return null;
            }
            wholeBytes = BlockFormat.HEADER_BYTES;
        }
        byte[] header = in.readNBytes(BlockFormat.BLOCK_HEADER_BYTES);
        int length = header.length == BlockFormat.BLOCK_HEADER_BYTES ? Bytes.i32(header, 0) : -1;
        if (length < 0 || length > Math.min(format.largestBlock(), size - wholeBytes)) {
            return null;
        }
        byte[] payload = new byte[length];
        if (in.readNBytes(payload, 0, length) < length
                || BlockFormat.blockChecksum(payload, 0, length) != Bytes.i32(header, Integer.BYTES)) {
            return null;
        }
        wholeBytes += BlockFormat.BLOCK_HEADER_BYTES + length;
        return payload;
    }

    /** Where the last whole block, or the header, ends; 0 if there is no whole header. */
    public long wholeBytes() {
        return wholeBytes;
    }

    /** Whether everything in the file has been read, and was whole. */
    public boolean isAtCleanEnd() {
        return wholeBytes > 0 && wholeBytes == size;
    }

    /** Whether the file has a whole header, and nothing but zeros after what has been read. */
    public boolean onlyZerosFollow() throws IOException {
        try (var rest = new BufferedInputStream(Files.newInputStream(path))) {
            rest.skipNBytes(wholeBytes);
            int next = rest.read();
            while (next == 0) {
                next = rest.read();
            }
            return wholeBytes > 0 && next < 0;
        }
    }

    /** Where reading stopped, if that was short of the end. */
    public Optional<String> damage() {
        return ended && !isAtCleanEnd()
                ? Optional.of(path + " is not whole after byte " + wholeBytes)
                : Optional.empty();
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
