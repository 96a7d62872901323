package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.client.DataKeyException;
import io.tallystick.client.History;
import io.tallystick.client.Mode;
import io.tallystick.client.Period;
import io.tallystick.client.Result;
import io.tallystick.client.View;
import io.tallystick.client.secrecy.DataKeys;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.DataKeyName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** R28, R29 and R31, as the real client keeps them. */
class LedgerClientTest extends KeptStage {
    @Test
    void falseHistoryIsUnconfirmedAfterTheCrashThatCoversIt() {
        write(key(0, "c"), "100");
        hosts.get(0).falsify(key(0, "c"), "999");
        stalling.add(0);
        Result<History> history = served(client.ledger().historyAsync(bytes(key(0, "c")), Period.all(), 10));
        assertThat(history.value().changes().get(0).entry().orElseThrow().text())
                .isEqualTo("999");
        assertThat(history.isFinal()).isFalse();

        crash(0);
        assertUnconfirmed(history.whenFinal(), false);
    }

    @Test
    void raisingOfTheClockThatACrashLostIsDoneAgain() {
        write(key(0, "c"), "1");
        scheduler.skip(Duration.ofSeconds(1));
        View view = client.ledger().asOf(now());
        stalling.add(0);
        var read = served(view.getAsync(bytes(key(0, "c"))));
        hosts.get(0).log.remove(hosts.get(0).log.size() - 1);
        crash(0);
        assertUnconfirmed(read.whenFinal(), false);

        assertThat(text(served(view.getAsync(bytes(key(0, "c")))))).isEqualTo("1");
    }

    @Test
    void snapshotThatLostItsDeciderIsOpenedAfreshOnEveryShard() {
        silent.add(1);
        var opening = client.snapshotAsync(KEPT);
        serveWaiting();
        Position abandoned = hosts.get(0).state.past().snapshots.all().get(0).version;
        crash(1);
        silent.clear();
        served(opening);
        serveWaiting();

        assertThat(hosts.get(0).state.past().snapshots.all())
                .extracting(open -> open.version)
                .hasSize(1)
                .doesNotContain(abandoned);
    }

    @Test
    void clientThatHidesKeysRefusesAFileThatKeepsAPrefix(@TempDir Path directory) throws IOException {
        Path keys = Files.writeString(
                directory.resolve("data.key"),
                DataKeys.generate(true, cluster.random).revealText());
        ClientConfig config = configUnder(file, cluster.admin).with(new DataKeyName(keys.toString(), ""));
        assertThatThrownBy(() -> connect(config, Mode.DEFERRED))
                .isInstanceOf(DataKeyException.class)
                .hasMessageContaining("hides keys");
    }
}
