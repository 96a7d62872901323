package io.tallystick.tests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.client.Tallystick;
import io.tallystick.client.TallystickException;
import io.tallystick.client.Transaction;
import io.tallystick.node.Home;
import io.tallystick.protocol.Limits;
import io.tallystick.tests.support.JavaProcess;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the JVM options of {@code bin/tally} do for memory. */
class LauncherTest {
    @TempDir
    Path directory;

    @Test
    @Tag("long")
    void serverThatRunsOutOfMemoryDoesNotClaimTampering() throws Exception {
        var home = new Home(directory.resolve("home"));
        // The heap is too small to hold a transaction of the largest size twice.
        try (JavaProcess server = new Installation(directory)
                .start("-Xms24m -Xmx24m", home, "serve", "--port", "0")
                .awaitOutput("ready on")) {
            var large = new Transaction();
            for (int i = 0; i < 15; i++) {
                large.put(("key" + i).getBytes(UTF_8), new byte[Limits.VALUE_BYTES]);
            }
            try (Tallystick client = Tallystick.open(home.clientConfig())) {
                assertThatThrownBy(() -> client.commit(large)).isInstanceOf(TallystickException.class);
            }
            assertThat(server.awaitExit()).as(server.output()).isEqualTo(137);
            assertThat(server.output()).contains("tally: out of memory, so start it again with a larger --memory");
        }
    }
}
