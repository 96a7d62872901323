package io.tallystick.tests.ledger;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Mode;
import io.tallystick.client.Tallystick;
import io.tallystick.node.pages.StoreChoice;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.Nodes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A past that is pruned gives its disk back. */
@Tag("long")
@Tag("parallel")
class PrunedDiskTest extends HomeFixture {
    @ParameterizedTest
    @EnumSource(names = {"CHRONICLE", "ROCKSDB"})
    void checkpointAfterPruningFreesTheDisk(StoreChoice.Kind kind) throws Exception {
        try (var served = new ServedHome(home, kind)) {
            served.start();
            tally.succeed("keep", "add", "a/");
            byte[] value = new byte[500_000];
            try (Tallystick client = Nodes.client(home, Mode.DEFERRED)) {
                for (int i = 0; i < 44; i++) {
                    new Random(i).nextBytes(value);
                    client.put(bytes("a/" + i % 2), value);
                }
            }
            tally.succeed("checkpoint");
            assertThat(diskBytes()).isGreaterThan(20_000_000);
            tally.succeed("keep", "prune", "a/", "--before", Instant.now().toString());
            tally.succeed("checkpoint");
            assertThat(diskBytes()).isLessThan(5_000_000);
            served.restart();
            assertThat(tally.run("get", "a/1", "--file", "-").bytes()).isEqualTo(value);
            tally.succeed("verify", "--full");
        }
    }

    /** It counts again if the server removes a file meanwhile. */
    private long diskBytes() throws IOException {
        try (Stream<Path> files = Files.walk(home.data())) {
            return files.mapToLong(file -> file.toFile().length()).sum();
        } catch (UncheckedIOException removedMeanwhile) {
            return diskBytes();
        }
    }
}
