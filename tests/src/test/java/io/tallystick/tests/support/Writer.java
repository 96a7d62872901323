package io.tallystick.tests.support;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.IntegrityViolationException;
import io.tallystick.client.Mode;
import io.tallystick.client.Range;
import io.tallystick.client.Tallystick;
import io.tallystick.client.TallystickException;
import io.tallystick.client.UnconfirmedException;
import io.tallystick.node.home.Home;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;

/** Puts one new key after another through any trouble but an alarm, and remembers those that were acknowledged. */
public final class Writer implements AutoCloseable {
    private final Home home;
    private final List<String> acknowledged = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> ended;
    private volatile boolean stopping;

    public Writer(Home home, int valueBytes) throws IOException {
        this.home = home;
        Tallystick client = Nodes.client(home, Mode.DEFERRED, Duration.ofSeconds(3));
        ended = CompletableFuture.runAsync(() -> write(client, valueBytes), task -> new Thread(task).start());
    }

    private void write(Tallystick client, int valueBytes) {
        for (int serial = 0; !stopping; serial++) {
            String key = "written/" + serial;
            tolerate(() -> {
                client.put(bytes(key), new byte[valueBytes]);
                acknowledged.add(key);
            });
            LockSupport.parkNanos(Duration.ofMillis(2).toNanos());
        }
        tolerate(client::close);
    }

    private static void tolerate(Runnable call) {
        try {
            call.run();
        } catch (IntegrityViolationException e) {
            throw e;
        } catch (TallystickException trouble) {
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        }
    }

    /** Returns once this many more writes have been acknowledged. */
    public void await(int writes) {
        int target = acknowledged.size() + writes;
        Eventually.holds("writes go through", () -> ended.isDone() || acknowledged.size() >= target);
        assertThat(ended).isNotDone();
    }

    /** Stops, and checks that the store has every write that it acknowledged. */
    public void audit() throws IOException {
        close();
        assertThat(acknowledged).isNotEmpty();
        Eventually.holds("the keys can be read", () -> {
            try {
                readBack();
                return true;
            } catch (UnconfirmedException leaderChanged) {
                return false;
            } catch (CompletionException e) {
                assertThat(e).hasCauseInstanceOf(UnconfirmedException.class);
                return false;
            }
        });
    }

    private void readBack() throws IOException {
        try (Tallystick client = Nodes.client(home, Mode.DEFERRED, Duration.ofSeconds(60))) {
            assertThat(client.count(Range.prefix("written/")).value()).isGreaterThanOrEqualTo(acknowledged.size());
            var reads = acknowledged.stream().map(key -> client.getAsync(bytes(key)));
            assertThat(reads.toList()).allMatch(read -> read.join().value().isPresent());
            client.verify();
        }
    }

    @Override
    public void close() {
        stopping = true;
        ended.join();
    }
}
