package io.tallystick.tests;

import static io.tallystick.tests.support.TestCluster.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.client.Mode;
import io.tallystick.client.Tallystick;
import io.tallystick.client.TallystickException;
import io.tallystick.client.Transaction;
import io.tallystick.node.Node;
import io.tallystick.protocol.Limits;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Nodes;
import io.tallystick.tests.support.Prerequisites;
import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the JVM options of {@code bin/tally} do for memory. */
class LauncherTest extends HomeFixture {
    @Test
    @Tag("long")
    void serverThatRunsOutOfMemoryDoesNotClaimTampering() throws Exception {
        // The heap is too small for the copies that are made of a transaction of the largest size.
        try (JavaProcess server = new Installation(directory).start("-Xms40m -Xmx40m", home, "serve", "--port", "0")) {
            server.awaitOutput("ready on");
            var large = new Transaction();
            for (int i = 0; i < 15; i++) {
                large.put(bytes("key" + i), new byte[Limits.VALUE_BYTES]);
            }
            try (Tallystick client = Tallystick.open(home.clientConfig())) {
                assertThatThrownBy(() -> client.commit(large)).isInstanceOf(TallystickException.class);
            }
            assertThat(server.awaitExit()).as(server.output()).isEqualTo(137);
            assertThat(server.output()).contains("tally: out of memory, so start it again with a larger --memory");
        }
    }

    @Test
    @Tag("long")
    void scanTakesAboutTheSameMemoryForTenTimesTheRows() throws Exception {
        try (Node node = Nodes.start(home, 2)) {
            try (Tallystick client = Nodes.client(home, Mode.DEFERRED)) {
                byte[] value = bytes("v".repeat(100));
                for (int i = 0; i < 1_000_000; i++) {
                    var unused = client.putAsync(bytes("key" + (1_000_000 + i)), value);
                }
            }
            var installation = new Installation(directory);
            long few = peakKilobytesOfScan(installation, 100_000);
            assertThat(peakKilobytesOfScan(installation, 1_000_000)).isLessThan(few * 3 / 2);
        }
    }

    private long peakKilobytesOfScan(Installation installation, int rows) throws Exception {
        Prerequisites.require(Files.exists(Path.of("/proc/self/status")), "needs Linux's /proc");
        Process scan = new ProcessBuilder(installation.command("", home, "scan", "--limit", Integer.toString(rows)))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (BufferedReader lines = scan.inputReader(UTF_8)) {
            // These rows do not fit in the pipe, so the command is still there to be measured.
            int heldBack = 10_000;
            for (int row = 0; row < rows - heldBack; row++) {
                assertThat(lines.readLine()).isNotNull();
            }
            String peak = Files.readAllLines(Path.of("/proc/" + scan.pid() + "/status")).stream()
                    .filter(line -> line.startsWith("VmHWM:"))
                    .findAny()
                    .orElseThrow();
            assertThat(lines.lines().count()).isEqualTo(heldBack);
            assertThat(scan.waitFor()).isZero();
            return Long.parseLong(peak.replaceAll("[^0-9]", ""));
        } finally {
            scan.destroyForcibly();
        }
    }
}
