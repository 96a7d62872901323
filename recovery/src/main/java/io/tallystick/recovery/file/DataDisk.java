package io.tallystick.recovery.file;

import io.tallystick.shard.Disk;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The file system under a node's data, of which the last 256 MiB, or the last eighth of a small one, are kept back. */
public final class DataDisk implements Disk {
    private static final Logger LOG = LoggerFactory.getLogger(DataDisk.class);
    private static final long MAX_RESERVE_BYTES = Long.getLong("tallystick.diskReserveBytes", 256 << 20);
    private static final long MEASURE_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private record Space(long free, long reserve, long measuredAt) {}

    private final Path directory;
    private volatile Space space = new Space(0, 0, System.nanoTime() - MEASURE_NANOS);

    public DataDisk(Path directory) {
        this.directory = directory.toAbsolutePath();
    }

    @Override
    public boolean hasRoomFor(Use use, long bytes) {
        Space now = space();
        return now.free - bytes
                >= switch (use) {
                    case NEW_VALUES -> now.reserve;
                    case DELETES -> now.reserve / 2;
                    case CHECKPOINTS -> now.reserve / 8;
                    case STARTING -> now.reserve / 16;
                };
    }

    /**
     * Whether a write failed for lack of room. Neither sign is enough alone: room may have come back since the failure,
     * and Java gives the system's reason only as text, which may be in another language.
     */
    public boolean wasFull(IOException failure) {
        Space now = measure();
        return now.free < now.reserve || String.valueOf(failure.getMessage()).contains("No space left");
    }

    /** What is free beyond the reserve. */
    public long spareBytes() {
        Space now = space();
        return now.free - now.reserve;
    }

    private Space space() {
        Space last = space;
        return System.nanoTime() - last.measuredAt < MEASURE_NANOS ? last : measure();
    }

    private synchronized Space measure() {
        File existing = directory.toFile();
        // The owner's home has no data directory, and makes a cluster's first checkpoints beside where it would be.
        while (!existing.exists() && existing.getParentFile() != null) {
            existing = existing.getParentFile();
        }
        long reserve = Math.min(MAX_RESERVE_BYTES, existing.getTotalSpace() / 8);
        var now = new Space(existing.getUsableSpace(), reserve, System.nanoTime());
        boolean wasShort = space.free < space.reserve;
        if (now.free < now.reserve && !wasShort) {
            LOG.warn(
                    "The disk under {} has less than {} KiB free, so new values are refused; make room there, or delete most keys",
                    directory,
                    now.reserve >> 10);
        } else if (now.free >= now.reserve && wasShort) {
            LOG.info("The disk under {} has room again", directory);
        }
        space = now;
        return now;
    }
}
