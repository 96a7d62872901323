package io.tallystick.cli.common;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.tallystick.recovery.backup.Progress;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;

/** Reports a long task's progress every few seconds. A short task prints nothing. */
public final class Ticker implements Progress, AutoCloseable {
    private static final Duration PERIOD = Duration.ofSeconds(3);

    private final Terminal terminal;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final long startNanos = System.nanoTime();
    private String task;
    private long totalBytes;
    private long doneBytes;

    public Ticker(Terminal terminal, String task) {
        this(terminal, task, PERIOD);
    }

    public Ticker(Terminal terminal, String task, Duration period) {
        this.terminal = terminal;
        this.task = task;
        var unused = timer.scheduleAtFixedRate(this::tick, period.toNanos(), period.toNanos(), NANOSECONDS);
    }

    @Override
    public synchronized void begin(String newTask, long newTotalBytes) {
        task = newTask;
        totalBytes = newTotalBytes;
        doneBytes = 0;
    }

    @Override
    public synchronized void advance(long bytes) {
        doneBytes += bytes;
    }

    private synchronized void tick() {
        if (!timer.isShutdown()) {
            String share = totalBytes == 0
                    ? ""
                    : ", " + Math.min(100, 100 * doneBytes / totalBytes) + "% of " + Text.size(totalBytes);
            terminal.tell(task + share + " (" + NANOSECONDS.toSeconds(System.nanoTime() - startNanos) + " s so far)");
        }
    }

    @Override
    public synchronized void close() {
        timer.shutdownNow();
    }
}
