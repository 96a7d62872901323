package io.tallystick.tests.support;

import java.time.Duration;
import java.util.concurrent.Callable;

/** Waits for what other processes do in their own time. The timeout only catches a hang, and is no bound on speed. */
public final class Eventually {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    private Eventually() {}

    public static void holds(String what, Callable<Boolean> condition) {
        try {
            for (long start = System.nanoTime(); !condition.call(); Thread.sleep(100)) {
                if (System.nanoTime() - start > TIMEOUT.toNanos()) {
                    throw new AssertionError("it never became true that " + what);
                }
            }
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }
}
