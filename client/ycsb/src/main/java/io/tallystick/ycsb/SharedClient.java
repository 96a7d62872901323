package io.tallystick.ycsb;

import io.tallystick.client.DeniedException;
import io.tallystick.client.IntegrityViolationException;
import io.tallystick.client.LimitExceededException;
import io.tallystick.client.Mode;
import io.tallystick.client.Tallystick;
import io.tallystick.client.TallystickException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import site.ycsb.DBException;

/** The one client that all of YCSB's threads share, so that their calls are batched together. */
final class SharedClient {
    private static final int VIOLATION_STATUS = 3;
    private static final int UNAVAILABLE_STATUS = 4;
    private static final int BAD_INPUT_STATUS = 2;

    private static final AtomicInteger EXIT_STATUS = new AtomicInteger();

    private static @Nullable Tallystick client;
    private static int users;

    private SharedClient() {}

    static synchronized Tallystick acquire(Properties properties) throws DBException {
        if (client == null) {
            try {
                client = open(properties);
            } catch (IOException | IllegalArgumentException e) {
                failRun(e);
                throw new DBException("cannot open the Tallystick client: " + e);
            }
        }
        users++;
        return client;
    }

    /** The last thread to finish closes the client, which verifies the results of all the threads. */
    static synchronized void release() throws DBException {
        if (--users == 0 && client != null) {
            try (Tallystick last = client) {
                client = null;
            } catch (TallystickException e) {
                failRun(e);
                throw new DBException(e.getMessage());
            }
        }
    }

    /**
     * YCSB exits with 0 whatever a binding returns or throws. So a violation ends the process at once, and any other
     * failure changes the status that it ends with, after YCSB has printed its report.
     */
    @SuppressWarnings("SystemExitOutsideMain")
    static void failRun(Exception failure) {
        boolean violation = failure instanceof IntegrityViolationException;
        boolean badInput = !(failure instanceof TallystickException)
                || failure instanceof DeniedException
                || failure instanceof LimitExceededException;
        int status = violation ? VIOLATION_STATUS : badInput ? BAD_INPUT_STATUS : UNAVAILABLE_STATUS;
        int before = EXIT_STATUS.getAndUpdate(old -> old == 0 || violation ? status : old);
        if (before == 0 || (violation && before != status)) {
            System.err.println("tallystick: the run has failed: " + failure.getMessage());
        }
        if (violation) {
            Runtime.getRuntime().halt(status);
        }
        if (before == 0) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                System.out.flush();
                Runtime.getRuntime().halt(EXIT_STATUS.get());
            }));
        }
    }

    private static Tallystick open(Properties properties) throws IOException {
        String home = Objects.requireNonNullElse(
                System.getenv("TALLY_HOME"), System.getProperty("user.home") + "/.tallystick");
        Tallystick.Builder builder = Tallystick.builder(
                        Path.of(properties.getProperty("tallystick.config", home + "/client.conf")))
                .timeout(Duration.ofMillis(Long.parseLong(properties.getProperty("tallystick.timeoutms", "30000"))));
        String host = properties.getProperty("tallystick.host");
        if (host != null) {
            builder.address(host, Integer.parseInt(properties.getProperty("tallystick.port", "7420")));
        }
        return switch (properties.getProperty("tallystick.mode", "deferred")) {
            case "deferred" -> builder.mode(Mode.DEFERRED).open();
            case "online" -> builder.mode(Mode.ONLINE).open();
            default -> throw new IllegalArgumentException("tallystick.mode must be deferred or online");
        };
    }
}
