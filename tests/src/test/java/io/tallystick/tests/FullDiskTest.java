package io.tallystick.tests;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tallystick.client.Entry;
import io.tallystick.client.LimitExceededException;
import io.tallystick.client.Mode;
import io.tallystick.client.Range;
import io.tallystick.client.Tallystick;
import io.tallystick.protocol.crypto.Keys;
import io.tallystick.tests.support.Eventually;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Nodes;
import io.tallystick.tests.support.SmallDisk;
import io.tallystick.tests.support.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A single server, as a real process, on a disk of 16 MiB. */
@Tag("long")
class FullDiskTest extends HomeFixture {
    @AutoClose
    private SmallDisk disk;

    @BeforeEach
    void create() throws Exception {
        Nodes.start(home, 1).close();
        disk = new SmallDisk(directory, home, 16);
    }

    @Test
    void valuesAreRefusedBeforeTheDiskIsFullAndDeletingMakesRoom() throws Exception {
        try (JavaProcess server = JavaProcess.serve(home, 1);
                Tallystick client = Nodes.client(home, Mode.ONLINE)) {
            byte[] value = Keys.random(new SecureRandom(), 100_000);
            assertThatThrownBy(() -> {
                        for (int i = 0; i < 1000; i++) {
                            client.put(bytes("key" + i), value);
                        }
                    })
                    .isInstanceOf(LimitExceededException.class)
                    .hasMessageContaining("short of disk");
            assertThat(server.output()).contains("new values are refused");
            assertThat(client.get("key0").value().orElseThrow().value()).isEqualTo(value);

            for (Entry entry : client.scan(Range.all(), 1000).value().entries()) {
                awaitTaken("a delete", () -> client.delete(entry.key()));
            }
            Eventually.holds("the disk is freed", () -> home.data().toFile().getUsableSpace() > 12 << 20);
            awaitTaken("a value", () -> client.put("again", ""));
        }
    }

    @Test
    void checkpointThatCannotFitTakesNoRoomFromWrites() throws Exception {
        try (JavaProcess server = JavaProcess.serve(home, 1);
                Tallystick client = Nodes.client(home, Mode.ONLINE)) {
            for (int i = 0; i < 100; i++) {
                client.put(bytes("key" + i), new byte[100_000]);
            }
            client.verify();
            tally.assertExits(4, "checkpoint");
            assertThat(server.output()).contains("it would fill the disk").doesNotContain("new values are refused");
        }
    }

    @Test
    void readsGoOnWhileAnotherProgramHasFilledTheDisk() throws Exception {
        try (JavaProcess server = JavaProcess.serve(home, 1);
                Tallystick client = Nodes.client(home, Mode.ONLINE)) {
            client.put("alice", "100");
            disk.fill();
            Eventually.holds(
                    "a write is refused",
                    () -> catchThrowable(() -> client.delete(bytes("nobody"))) instanceof LimitExceededException);
            assertThat(client.get("alice").value().orElseThrow().text()).isEqualTo("100");
            disk.free();
            awaitTaken("a value", () -> client.put("bob", ""));
        }
    }

    /** With a reserve of one page, the log itself meets the full disk. */
    @Test
    void shardWhoseLogFailedResumesByItself() throws Exception {
        List<String> onePage = List.of("-Dtallystick.diskReserveBytes=4096");
        try (JavaProcess server = JavaProcess.tally(onePage, directory, home, "serve", "--port", "0")) {
            server.awaitOutput("ready");
            Path filler = Files.write(home.data().resolve("other"), new byte[(16 << 20) - 300_000]);
            try (var writer = new Writer(home, 200_000)) {
                server.awaitOutput("No space left");
                Files.delete(filler);
                server.awaitOutput("serves again");
                writer.await(3);
                writer.audit();
            }
            assertThat(server.output()).doesNotContainIgnoringCase("violation");
        }
    }

    private static void awaitTaken(String what, Runnable write) {
        Eventually.holds(what + " is taken", () -> catchThrowable(write::run) == null);
    }
}
