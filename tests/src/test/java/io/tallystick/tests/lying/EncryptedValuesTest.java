package io.tallystick.tests.lying;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Mode;
import io.tallystick.client.secrecy.DataKeys;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.cluster.DataKeyName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A value that does not decrypt is the host's doing until it is final. */
class EncryptedValuesTest extends Stage {
    @Test
    void falseCiphertextIsAViolationAndNotAMistakeWithTheKey(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(
                directory.resolve("data.key"),
                DataKeys.generate(false, cluster.random).revealText());
        client = connect(cluster.config(cluster.admin).with(new DataKeyName(file.toString(), "")), Mode.DEFERRED);
        put("a", "100");
        ScriptedHost.Stored stored = host.cells.get("a");
        byte[] cell = stored.cell().clone();
        cell[cell.length - 1] ^= 1;

        var read = begin(get("a"));
        host.step(new ScriptedHost.Stored(cell, stored.stamp()));
        deliver(host.reply());
        assertThat(read).isNotDone();
        assertCaught(Violation.EPOCH_UNBALANCED, host::certify);
        assertViolation(read, Violation.EPOCH_UNBALANCED);
    }
}
