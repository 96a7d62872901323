package io.tallystick.node;

import io.tallystick.node.home.Home;
import io.tallystick.node.lifecycle.Threads;
import io.tallystick.shard.ShardUnavailableException;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets the owner ask a single server for a checkpoint by creating an empty file in its home. The server removes the
 * file once it has taken the checkpoint, or renames it on failure. A file is used so that no client can ask, and so
 * that asking works on a nearly full disk.
 */
public final class CheckpointRequests implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(CheckpointRequests.class);
    private static final String SUFFIX = ".checkpoint-request";
    private static final long POLL_MILLISECONDS = 300;

    private final Home home;
    private final Supplier<CompletableFuture<?>> checkpoint;
    private final ScheduledExecutorService thread = Threads.timer("checkpoint-requests");

    CheckpointRequests(Home home, Supplier<CompletableFuture<?>> checkpoint) {
        this.home = home;
        this.checkpoint = checkpoint;
        var unused = thread.scheduleWithFixedDelay(
                this::servePending, POLL_MILLISECONDS, POLL_MILLISECONDS, TimeUnit.MILLISECONDS);
    }

    /** Returns once the server on this home has taken a checkpoint of every shard. */
    public static void ask(Home home) throws IOException {
        home.readClusterFile();
        Path request = Files.createTempFile(home.root(), "", SUFFIX);
        request.toFile().deleteOnExit();
        try {
            while (Files.exists(request)) {
                if (!home.isLocked()) {
                    throw ShardUnavailableException.stopped(
                            "no server is running on " + home.root() + "; start it, and try again");
                }
                Threads.pause(TimeUnit.MILLISECONDS.toNanos(POLL_MILLISECONDS));
            }
        } finally {
            Files.deleteIfExists(request);
        }
        if (Files.deleteIfExists(failureMarker(request))) {
            throw new ShardUnavailableException(
                    ShardUnavailableException.Kind.FAULT,
                    "a shard could not take its checkpoint, and keeps its log; the server's output says why");
        }
    }

    private static Path failureMarker(Path request) {
        return request.resolveSibling(request.getFileName() + ".failed");
    }

    private void servePending() {
        try {
            List<Path> requests = pending();
            boolean taken = !requests.isEmpty() && takeCheckpoint();
            for (Path request : requests) {
                if (taken) {
                    Files.deleteIfExists(request);
                } else {
                    Files.move(request, failureMarker(request));
                }
            }
        } catch (IOException | UncheckedIOException e) {
            LOG.debug("A request for a checkpoint was withdrawn, or the home cannot be read", e);
        }
    }

    private List<Path> pending() throws IOException {
        try (Stream<Path> entries = Files.list(home.root())) {
            return entries.filter(entry -> entry.toString().endsWith(SUFFIX)).toList();
        }
    }

    private boolean takeCheckpoint() {
        try {
            checkpoint.get().join();
            return true;
        } catch (CompletionException e) {
            LOG.warn("A checkpoint that was asked for failed: {}", String.valueOf(e.getCause()));
            return false;
        }
    }

    @Override
    public void close() {
        thread.shutdown();
    }
}
