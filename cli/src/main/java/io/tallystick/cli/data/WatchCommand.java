package io.tallystick.cli.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.cli.common.Arguments;
import io.tallystick.cli.common.ClientCommand;
import io.tallystick.cli.common.Exit;
import io.tallystick.client.Change;
import io.tallystick.client.Range;
import io.tallystick.client.Tallystick;
import io.tallystick.client.UnavailableException;
import io.tallystick.client.UnconfirmedException;
import io.tallystick.client.Watch;
import io.tallystick.shard.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "watch",
        description = {
            "Print each change of some kept keys when it is final, with none left out.",
            "A line is like one of history's, with the key before the value."
        })
public final class WatchCommand extends ClientCommand {
    private static final int BATCH_CHANGES = 1000;
    private static final int CURSOR_BYTES = 64 << 10;

    /** The watch asks each shard for proof more often than this. */
    private static final Duration POLL = Duration.ofMinutes(1);

    private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);

    @Option(names = "--prefix", paramLabel = "PREFIX", description = "Only keys that start with this.")
    String prefix = "";

    @Option(
            names = "--cursor",
            paramLabel = "FILE",
            description =
                    "Go on from the place in this file, if it exists, and keep it current. Default: start from now.")
    @Nullable
    Path cursor;

    @Option(names = "--limit", paramLabel = "N", description = "Exit after this many changes.")
    long limit = Long.MAX_VALUE;

    @Option(names = "--json", description = "Print JSON Lines like history's, with a key.")
    boolean json;

    /** Held from printing a batch until its cursor is stored. */
    private final ReentrantLock handingOver = new ReentrantLock(true);

    private String stored = "";

    @Override
    protected int run(Tallystick client) throws IOException {
        if (limit < 0) {
            throw new IllegalArgumentException("--limit cannot be negative");
        }
        var onSignal = new Thread(this::awaitStoredCursor);
        Runtime.getRuntime().addShutdownHook(onSignal);
        try (Watch watch = open(client)) {
            // The first poll is not repeated, so that a wrong address or cursor is reported at once.
            List<Change> first = limit == 0 ? List.of() : watch.poll(batch(limit), Duration.ZERO);
            long left = limit - handOver(first, watch);
            terminal().err().println("ready");
            while (left > 0) {
                left -= handOver(pollThroughOutages(watch, batch(left)), watch);
            }
        } finally {
            Runtime.getRuntime().removeShutdownHook(onSignal);
        }
        return Exit.DONE;
    }

    private static int batch(long left) {
        return (int) Math.min(left, BATCH_CHANGES);
    }

    private Watch open(Tallystick client) throws IOException {
        Range range = Range.prefix(Arguments.bytes(prefix));
        if (cursor != null && !Files.exists(cursor) && !Files.isDirectory(cursor.resolveSibling("."))) {
            throw new IllegalArgumentException(
                    "there is no directory for " + cursor + "; create it, or choose another path");
        }
        if (cursor != null && Files.exists(cursor)) {
            if (!Files.isRegularFile(cursor) || Files.size(cursor) > CURSOR_BYTES) {
                throw new IllegalArgumentException(cursor + " is not a watch's cursor; name another file");
            }
            stored = new String(Files.readAllBytes(cursor), UTF_8);
        }
        if (stored.isBlank()) {
            Watch fromNow = client.ledger().watch(range);
            store(fromNow.cursor());
            return fromNow;
        }
        try {
            return client.ledger().watch(range, Watch.Cursor.parse(stored));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(cursor + ": " + e.getMessage(), e);
        }
    }

    private List<Change> pollThroughOutages(Watch watch, int most) {
        for (boolean warned = false; ; warned = true) {
            try {
                List<Change> changes = watch.poll(most, warned ? Duration.ZERO : POLL);
                if (warned) {
                    tell("the store answers again");
                }
                return changes;
            } catch (UnavailableException | UnconfirmedException e) {
                if (Thread.currentThread().isInterrupted()) {
                    throw e;
                }
                if (!warned) {
                    tell("warning: changes may be waiting, and the watch goes on trying: " + e.getMessage());
                }
                LockSupport.parkNanos(RETRY_PAUSE.toNanos());
            }
        }
    }

    /** The changes are printed first, so a crash between the two steps repeats them and loses none. */
    private int handOver(List<Change> changes, Watch watch) throws IOException {
        handingOver.lock();
        try {
            ChangeLines.print(terminal(), changes, true, json);
            store(watch.cursor());
        } finally {
            handingOver.unlock();
        }
        return changes.size();
    }

    private void store(Watch.Cursor reached) throws IOException {
        String text = reached + "\n";
        if (cursor != null && !text.equals(stored)) {
            // A link's target is replaced, not the link.
            DurableFiles.replace(
                    Files.exists(cursor) ? cursor.toRealPath() : cursor.toAbsolutePath(), text.getBytes(UTF_8), false);
            stored = text;
        }
    }

    /** Lets a batch finish, unless its reader has stalled, and stops the next from starting. */
    private void awaitStoredCursor() {
        try {
            if (!handingOver.tryLock(5, TimeUnit.SECONDS)) {
                tell("warning: the last changes were not all printed, so the next run repeats them");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
