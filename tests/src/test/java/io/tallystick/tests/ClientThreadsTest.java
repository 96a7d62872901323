package io.tallystick.tests;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.client.Mode;
import io.tallystick.client.Tallystick;
import io.tallystick.client.UnavailableException;
import io.tallystick.node.Node;
import io.tallystick.tests.support.Eventually;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.Nodes;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Which thread does a client's I/O, and that nothing is left waiting when none does. */
class ClientThreadsTest extends HomeFixture {
    private static final Duration HANG = Duration.ofMinutes(1);

    @AutoClose
    private Node node;

    @BeforeEach
    void serve() throws IOException {
        node = Nodes.start(home, 1, Duration.ofMillis(100));
    }

    @Test
    void loneCallerDoesItsOwnIo() throws IOException {
        try (Tallystick client = Nodes.client(home, Mode.ONLINE)) {
            for (int i = 0; i < 20; i++) {
                var completer = client.runHere(
                        () -> client.getAsync(bytes("a")).thenApply(read -> Thread.currentThread()), HANG);
                assertThat(completer).isCompletedWithValue(Thread.currentThread());
            }
        }
    }

    @Test
    void callThatOutlastsItsCallerIsFinishedInTheBackground() throws IOException {
        try (Tallystick client = Nodes.client(home, Mode.ONLINE)) {
            assertThat(client.runHere(() -> client.putAsync(bytes("a"), bytes("1")), Duration.ZERO))
                    .succeedsWithin(HANG);
        }
    }

    @Test
    void provisionalResultBecomesFinalWithoutAnotherCall() throws IOException {
        try (Tallystick client = Nodes.client(home, Mode.DEFERRED)) {
            for (int i = 0; i < 3; i++) {
                assertThat(client.put("a", "1").whenFinal()).succeedsWithin(HANG);
            }
        }
    }

    @Test
    void writeIsNotSentOnAConnectionThatEndedWhileTheClientWasIdle() throws IOException {
        try (Tallystick client = Nodes.client(home, Mode.ONLINE)) {
            client.put("a", "1");
            restart();
            assertThat(client.put("a", "2").isFinal()).isTrue();
            restart();
            assertThat(client.putAsync(bytes("a"), bytes("3"))).succeedsWithin(HANG);
        }
    }

    private void restart() throws IOException {
        node.close();
        node = Nodes.start(home, 1);
    }

    @Test
    void interruptEndsACallThatDoesItsOwnIoAndTheClientGoesOn() throws Exception {
        try (Tallystick client = Nodes.client(home, Mode.ONLINE, Duration.ofHours(1))) {
            client.put("a", "1");
            node.close();
            var stillInterrupted = new AtomicBoolean();
            var ended = new CompletableFuture<Void>();
            var caller = new Thread(() -> {
                try {
                    client.get("a");
                } catch (RuntimeException e) {
                    stillInterrupted.set(Thread.interrupted());
                    ended.completeExceptionally(e);
                }
            });
            caller.start();
            Eventually.holds("the caller waits for the network", () -> isIn(caller, "poll"));
            caller.interrupt();
            assertThatThrownBy(() -> ended.get(HANG.toSeconds(), TimeUnit.SECONDS))
                    .hasCauseInstanceOf(UnavailableException.class);
            assertThat(stillInterrupted).isTrue();

            node = Nodes.start(home, 1);
            assertThat(client.get("a").value()).isPresent();
        }
    }

    private static boolean isIn(Thread thread, String method) {
        return Stream.of(thread.getStackTrace())
                .anyMatch(frame -> frame.getMethodName().equals(method));
    }
}
