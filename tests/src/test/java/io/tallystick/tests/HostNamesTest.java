package io.tallystick.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.node.Node;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Nodes;
import io.tallystick.tests.support.Programs;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A client that is given its server by name. Each looks names up in a file of the test's, and never in the DNS. */
@Tag("long")
@Tag("parallel")
class HostNamesTest extends HomeFixture {
    @Test
    void everyAddressOfANameIsTried() throws Exception {
        Path hosts = Files.writeString(directory.resolve("hosts"), "127.0.0.2 store.test\n127.0.0.1 store.test\n");
        try (Node node = Nodes.start(home, 1);
                var refusing = new Socket()) {
            refusing.bind(new InetSocketAddress("127.0.0.2", node.address().getPort()));
            try (JavaProcess count = count(node, hosts, "1m")) {
                assertThat(count.awaitExit()).as(count.output()).isZero();
            }
        }
    }

    @Test
    void lookUpThatHangsDoesNotStopTheNetworksThread() throws Exception {
        Path hosts = directory.resolve("hosts");
        // Nothing ever writes to this pipe. Only the network's thread can notice that the call is out of time.
        Programs.succeed(directory, "mkfifo", hosts.toString());
        try (Node node = Nodes.start(home, 1);
                JavaProcess count = count(node, hosts, "500ms")) {
            assertThat(count.awaitExit()).as(count.output()).isEqualTo(4);
            assertThat(count.output()).contains("did not answer");
        }
    }

    private JavaProcess count(Node node, Path hosts, String timeout) throws IOException {
        List<String> options = List.of("-Djdk.net.hosts.file=" + hosts);
        String address = "store.test:" + node.address().getPort();
        return JavaProcess.tally(options, directory, home, "count", "--address", address, "--timeout", timeout);
    }
}
