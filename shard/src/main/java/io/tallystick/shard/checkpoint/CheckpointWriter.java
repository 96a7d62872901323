package io.tallystick.shard.checkpoint;

import static java.util.Objects.requireNonNull;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.request.PreparedPart;
import io.tallystick.protocol.verifier.CheckpointSeal;
import io.tallystick.shard.Disk;
import io.tallystick.shard.store.CheckpointContents;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** Packs one checkpoint into blocks on the shard's thread, and hashes and writes them on another. */
public final class CheckpointWriter implements CheckpointContents {
    /** The shard's thread waits for the disk once this much is unwritten, or the shard's backlog if that is less. */
    private static final int MAX_PENDING_BYTES = 64 << 20;
    /** Once this much is unwritten, the background copying of pages pauses. */
    private static final int BUSY_BYTES = 4 << 20;

    /** What was written is not the shard that the verifier sealed. */
    public static final class DamagedException extends IOException {
        DamagedException() {
            super("it lacks pages, or its deferred cells do not match the verifier's seal");
        }
    }

    private interface Task {
        void run() throws IOException;
    }

    private final Disk disk;
    private final Executor thread;
    private final Runnable wake;
    private final int maxPendingBytes;
    private final Semaphore room;
    private final CompletableFuture<Long> outcome = new CompletableFuture<>();
    private final PageBlocks pages = new PageBlocks();
    private final Buffer cells = new Buffer().u8(Blocks.CELLS);

    private long bytes;

    // Only the writing thread uses these.
    private long expectedPageBytes;
    private final CheckpointImage image = new CheckpointImage(true);
    private CheckpointStore.@Nullable Draft draft;

    /** {@code thread} runs one task at a time, in order, and {@code wake} is called after each. */
    public CheckpointWriter(
            CheckpointStore store, Disk disk, long backlogBytes, ClusterFile cluster, Executor thread, Runnable wake) {
        this.maxPendingBytes = (int) Math.min(MAX_PENDING_BYTES, backlogBytes);
        this.room = new Semaphore(maxPendingBytes);
        this.disk = disk;
        this.thread = thread;
        this.wake = wake;
        submit(0, () -> draft = store.create());
        append(new Buffer().u8(Blocks.CLUSTER_FILE).raw(cluster.bytes()).toArray());
    }

    @Override
    public void page(int pageNumber, byte[] bytes, int at, int length) {
        pages.add(pageNumber, bytes, at, length).ifPresent(this::append);
    }

    @Override
    public void cell(byte[] bytes, int cell) {
        cells.raw(bytes, cell, Cell.length(bytes, cell));
        endCells(Blocks.FULL_BYTES);
    }

    /** Adds a prepared part, whose bytes never change. */
    public void part(PreparedPart part) {
        bytes += 1 + part.bytes.length;
        submit(
                0,
                () -> write(new Buffer(1 + part.bytes.length)
                        .u8(Blocks.PART)
                        .raw(part.bytes)
                        .toArray()));
    }

    /** Names the frozen pages. Call this before adding any cell or part, and add no pages. */
    public void frozen(CompletableFuture<String> name) {
        submit(0, () -> write(new FrozenPages(name.join()).block()));
    }

    /** Notes the size of the pages that will be added. Gives up at once if they cannot fit, since trying would fill the disk and have clients' writes refused. */
    public void expect(long pageBytes) {
        submit(0, () -> {
            expectedPageBytes = pageBytes;
            requireRoom(pageBytes);
        });
    }

    /** The size of the blocks so far. */
    public long bytes() {
        return bytes;
    }

    public boolean isBusy() {
        return maxPendingBytes - room.availablePermits() > Math.min(BUSY_BYTES, maxPendingBytes / 2);
    }

    /** Adds the seal, and publishes the checkpoint if its cells match the seal and its pages have the expected size. */
    public void publish(byte[] seal) {
        pages.finish().ifPresent(this::append);
        endCells(2);
        append(new Buffer().u8(Blocks.SEAL).raw(seal).toArray());
        submit(0, () -> {
            image.finish();
            // Publishing removes the log, which is the only good copy of a cell that was damaged in memory.
            if (!image.matchesSeal() || image.pageBytes() != expectedPageBytes) {
                throw new DamagedException();
            }
            try (CheckpointStore.Draft finished = requireNonNull(draft)) {
                finished.publish(new CheckpointSeal(seal).lineage().end().lsn());
            }
            outcome.complete(image.bytes());
        });
    }

    public void abandon() {
        submit(0, () -> {
            throw new IOException("the shard has stopped");
        });
    }

    /** Completes with the size of the published checkpoint, or exceptionally if it was thrown away. */
    public CompletableFuture<Long> outcome() {
        return outcome;
    }

    private void endCells(int ifAtLeast) {
        if (cells.size() >= ifAtLeast) {
            append(cells.toArray());
            cells.clear().u8(Blocks.CELLS);
        }
    }

    private void append(byte[] block) {
        bytes += block.length;
        submit(Math.min(block.length, maxPendingBytes), () -> write(block));
    }

    private void write(byte[] block) throws IOException {
        requireRoom(block.length);
        image.add(block);
        requireNonNull(draft).append(block);
    }

    private void requireRoom(long needed) throws IOException {
        if (!disk.hasRoomFor(Disk.Use.CHECKPOINTS, needed)) {
            throw new IOException("it would fill the disk; make room there");
        }
    }

    private void submit(int size, Task task) {
        room.acquireUninterruptibly(size);
        thread.execute(() -> {
            try {
                if (!outcome.isDone()) {
                    task.run();
                }
            } catch (IOException | RuntimeException | Error e) {
                // Whatever went wrong, a block may be missing, and nothing may be published after that.
                discard(e);
            } finally {
                room.release(size);
                wake.run();
            }
        });
    }

    private void discard(Throwable cause) {
        try {
            if (draft != null) {
                draft.close();
            }
        } catch (IOException e) {
            cause.addSuppressed(e);
        }
        outcome.completeExceptionally(cause);
    }
}
