package io.tallystick.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.node.Node;
import io.tallystick.node.home.Home;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Nodes;
import io.tallystick.tests.support.Programs;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A client that is given its server by name. Each looks names up in a file of the test's, and never in the DNS. */
class HostNamesTest {
    @TempDir
    Path directory;

    @Test
    void everyAddressOfANameIsTried() throws Exception {
        var home = new Home(directory.resolve("home"));
        Path hosts = Files.writeString(directory.resolve("hosts"), "127.0.0.2 store.test\n127.0.0.1 store.test\n");
        try (Node node = Nodes.start(home, 1);
                var refusing = new Socket()) {
            refusing.bind(new InetSocketAddress("127.0.0.2", node.address().getPort()));
            try (JavaProcess count = count(home, node, hosts, "1m")) {
                assertThat(count.awaitExit()).as(count.output()).isZero();
            }
        }
    }

    @Test
    void lookUpThatHangsDoesNotStopTheNetworksThread() throws Exception {
        var home = new Home(directory.resolve("home"));
        Path hosts = directory.resolve("hosts");
        // Nothing ever writes to this pipe. Only the network's thread can notice that the call is out of time.
        Programs.succeed(directory, "mkfifo", hosts.toString());
        try (Node node = Nodes.start(home, 1);
                JavaProcess count = count(home, node, hosts, "500ms")) {
            assertThat(count.awaitExit()).as(count.output()).isEqualTo(4);
            assertThat(count.output()).contains("did not answer");
        }
    }

    private JavaProcess count(Home home, Node node, Path hosts, String timeout) throws IOException {
        return JavaProcess.tally(
                List.of("-Djdk.net.hosts.file=" + hosts),
                directory,
                home,
                "count",
                "--address",
                "store.test:" + node.address().getPort(),
                "--timeout",
                timeout);
    }
}
