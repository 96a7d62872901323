package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Mode;
import io.tallystick.client.Range;
import io.tallystick.client.Transaction;
import io.tallystick.client.secrecy.DataKeys;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.cluster.DataKeyName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A value that does not decrypt is the host's doing until it is final, and nothing is written on the host's word. */
class EncryptedValuesTest extends Stage {
    @BeforeEach
    void useDataKey(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(
                directory.resolve("data.key"),
                DataKeys.generate(false, cluster.random).revealText());
        client = connect(cluster.config(cluster.admin).with(new DataKeyName(file.toString(), "")), Mode.DEFERRED);
        put("a", "100");
    }

    @Test
    void falseCiphertextIsAViolationAndNotAMistakeWithTheKey() {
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

    @Test
    void oldValueUnderTheTrueVersionDoesNotMakeACompareHold() {
        byte[] old = host.cells.get("a").cell();
        put("a", "000");
        var unused = begin(client.commitAsync(
                new Transaction().ifValue(bytes("a"), bytes("100")).put(bytes("paid"), bytes("100"))));
        showOnce(value ->
                System.arraycopy(old, Cell.valueAt(old, 0), value, Cell.valueAt(value, 0), Cell.valueLength(old, 0)));
        assertThat(host.cells).doesNotContainKey("paid");
    }

    @Test
    void falseValueUnderTheTrueVersionIsNotEncryptedAndStored() {
        byte[] before = host.cells.get("a").cell().clone();
        var unused = begin(client.reencryptAsync(Range.all()));
        host.step(host.cells.get(""));
        showOnce(cell -> cell[Cell.valueAt(cell, 0)] = 'x');
        assertThat(host.cells.get("a").cell()).isEqualTo(before);
    }

    /** Answers a read with a changed cell, and the write that follows with the true one. A crash could now hide the lie. */
    private void showOnce(Consumer<byte[]> change) {
        ScriptedHost.Stored stored = host.cells.get("a");
        byte[] cell = stored.cell().clone();
        change.accept(cell);
        host.step(new ScriptedHost.Stored(cell, stored.stamp()));
        host.cells.put("a", stored);
        deliver(host.reply());
        deliver(runFrame());
    }
}
