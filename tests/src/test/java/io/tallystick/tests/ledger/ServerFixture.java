package io.tallystick.tests.ledger;

import io.tallystick.node.Node;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.Nodes;
import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a running server of two shards. */
abstract class ServerFixture extends HomeFixture {
    @AutoClose
    private Node node;

    @BeforeEach
    final void startServer() throws IOException {
        node = Nodes.start(home, 2);
    }

    final void stopServer() throws IOException {
        node.close();
    }
}
