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
 * How the owner asks a single server for a checkpoint: by an empty file in its home, which the server removes when it has
 * taken one, or renames if it could not. So no client can ask, and a disk that is nearly full is no obstacle.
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
                this::answer, POLL_MILLISECONDS, POLL_MILLISECONDS, TimeUnit.MILLISECONDS);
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
        if (Files.deleteIfExists(failed(request))) {
            throw new ShardUnavailableException(
                    ShardUnavailableException.Kind.FAULT,
                    "a shard could not take its checkpoint, and keeps its log; the server's output says why");
        }
    }

    private static Path failed(Path request) {
        return request.resolveSibling(request.getFileName() + ".failed");
    }

    private void answer() {
        try {
            List<Path> requests = pending();
            boolean taken = !requests.isEmpty() && take();
            for (Path request : requests) {
                if (taken) {
                    Files.deleteIfExists(request);
                } else {
                    Files.move(request, failed(request));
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

    private boolean take() {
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
