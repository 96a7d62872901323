package io.tallystick.tests.ledger;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.node.Node;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Nodes;
import io.tallystick.tests.support.ReleasedClient;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A program on the released client's jars, against a store that keeps a prefix. */
@Tag("long")
@Tag("parallel")
class ReleasedJarsTest extends HomeFixture {
    @Test
    void theyReadKeptKeysAndWriteOnlyOthers() throws Exception {
        ReleasedClient.compile("Shop", directory);
        try (Node node = Nodes.start(home, 2)) {
            tally.succeed("keep", "add", "{kept-");
            tally.succeed("put", "{kept-}k", "old");
            tally.succeed("put", "{kept-}k", "new");

            try (JavaProcess shop = trade("plain")) {
                assertThat(shop.awaitExit()).as(shop.output()).isZero();
                HexFormat hex = HexFormat.of();
                assertThat(shop.output())
                        .contains(
                                "till: 5\n",
                                "entry: " + hex.formatHex(bytes("{kept-}k")) + " " + hex.formatHex(bytes("new")));
            }
            try (JavaProcess shop = trade("kept")) {
                assertThat(shop.awaitExit()).as(shop.output()).isOne();
                assertThat(shop.output()).contains("DeniedException");
            }
            assertThat(tally.succeed("scan", "--prefix", "{kept-")).isEqualTo("{kept-}k\tnew\n");
            tally.succeed("verify", "--full");
        }
    }

    /** The program writes keys that start with a brace and this name, and then lists the store. */
    private JavaProcess trade(String name) throws IOException {
        String classPath = directory + ":" + ReleasedClient.classPath();
        return new JavaProcess(
                directory,
                List.of(),
                classPath,
                "Shop",
                home.clientConfig().toString(),
                pathOf("state"),
                "trade",
                name);
    }
}
