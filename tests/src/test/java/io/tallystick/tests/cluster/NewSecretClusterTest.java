package io.tallystick.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.node.home.Home;
import io.tallystick.node.home.TlsFiles;
import io.tallystick.node.peer.Peers;
import io.tallystick.owner.Secrets;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.recovery.ratis.Credentials;
import io.tallystick.tests.support.HomeFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A cluster with TLS that gets a new secret, and a node of the old generation that was never erased. */
@Tag("long")
class NewSecretClusterTest extends HomeFixture {
    @Test
    void theOldCertificatesAreNotHeardAndTheDataGoesOn() throws Exception {
        String backup = pathOf("backup");
        try (var cluster = new Processes(home, 3, "--shards", "2", "--tls")) {
            cluster.start(0, 1, 2);
            cluster.awaitSettled();
            tally.succeed("commit", "--put", "foo", "1", "--put", "bar", "2");
            tally.succeed("client", "add", "app", "--read", "", "--out", pathOf("app.conf"));
            tally.succeed("backup", backup);
            cluster.kill(0, 1, 2);
            Credentials old = TlsFiles.read(home.node(0).tls());
            ClientConfig app = Home.parse(Path.of(pathOf("app.conf")), ClientConfig::parse);

            tally.succeed("restore", backup, "--new-secret");
            cluster.start(0, 1, 2);
            cluster.awaitSettled();
            assertThat(tally.succeed("scan")).isEqualTo("bar\t2\nfoo\t1\n");

            Credentials own = TlsFiles.read(home.ownerTls());
            assertThat(isHeard(cluster, own)).isTrue();
            assertThat(isHeard(cluster, new Credentials(own.authority(), old.certificate(), old.key())))
                    .isFalse();
            assertThat(isHeard(cluster, new Credentials(old.authority(), own.certificate(), own.key())))
                    .isFalse();

            String[] get = {"get", "foo", "--config", pathOf("app.conf"), "--timeout", "2s"};
            tally.assertFails(4, "unavailable", get);
            Files.writeString(
                    Path.of(pathOf("app.conf")),
                    app.with(Secrets.readClientConfig(home).contact(), app.cluster())
                            .revealText());
            tally.assertFails(4, "a new secret", get);
            tally.succeed("client", "update", pathOf("app.conf"));
            assertThat(tally.succeed("get", "foo", "--config", pathOf("app.conf")))
                    .isEqualTo("1\n");

            tally.succeed("cluster", "add", Processes.freeAddress());
            assertThat(home.node(3).secretFile())
                    .hasSameTextualContentAs(home.node(0).secretFile());
            cluster.assertNoAlarm();
        }
    }

    private boolean isHeard(Processes cluster, Credentials credentials) throws IOException {
        try (var peers =
                new Peers(home.readClusterFile().topology(), cluster.view().layout(), Optional.of(credentials))) {
            return !peers.view(List.of(0), Duration.ofSeconds(20)).nodes().isEmpty();
        }
    }
}
