package io.tallystick.tests;

import static io.tallystick.tests.support.TestCluster.bytes;

import io.tallystick.client.Mode;
import io.tallystick.client.Tallystick;
import io.tallystick.node.Node;
import io.tallystick.tests.support.Eventually;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.Nodes;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A connection that takes longer to open than a call may last still serves the later calls. */
@Tag("long")
class SlowWelcomeTest extends HomeFixture {
    @Test
    void laterCallUsesTheConnectionThatAnEarlierOneBegan() throws Exception {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (Node node = Nodes.start(home, 1);
                var relay = new ServerSocket(0, 50, loopback)) {
            try (Tallystick direct = Nodes.client(home, Mode.ONLINE)) {
                direct.put("a", "1");
            }
            inBackground(() -> {
                try {
                    while (true) {
                        Socket near = relay.accept();
                        var far = new Socket(loopback, node.address().getPort());
                        copy(near, far, 0);
                        copy(far, near, 700);
                    }
                } catch (IOException closed) {
                    // The test is over.
                }
            });

            try (Tallystick client = Tallystick.builder(home.clientConfig())
                    .mode(Mode.ONLINE)
                    .address(loopback.getHostAddress(), relay.getLocalPort())
                    .timeout(Duration.ofMillis(500))
                    .open()) {
                Eventually.holds("a call is answered", () -> {
                    // The pause lets the connection of a call that has failed be made.
                    Thread.sleep(500);
                    return client.getAsync(bytes("a"))
                            .handle((read, tooSlow) -> read != null)
                            .join();
                });
            }
        }
    }

    private static void inBackground(Runnable task) {
        var thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
    }

    private static void copy(Socket from, Socket to, long firstDelayMillis) {
        inBackground(() -> {
            try (from;
                    to) {
                Thread.sleep(firstDelayMillis);
                from.getInputStream().transferTo(to.getOutputStream());
            } catch (IOException | InterruptedException ended) {
                // Either end may hang up.
            }
        });
    }
}
