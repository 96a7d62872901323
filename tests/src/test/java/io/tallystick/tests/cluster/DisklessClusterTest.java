package io.tallystick.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.enclave.process.EnclaveServer;
import io.tallystick.enclave.side.TrustedSide;
import io.tallystick.node.lifecycle.Resources;
import io.tallystick.node.lifecycle.Threads;
import io.tallystick.owner.attest.FakeEnclave;
import io.tallystick.owner.attest.FakeIntel;
import io.tallystick.owner.cluster.Admin;
import io.tallystick.owner.cluster.Attestation;
import io.tallystick.owner.cluster.Host;
import io.tallystick.owner.cluster.Provisioning;
import io.tallystick.tests.simulator.LiveLoad;
import io.tallystick.tests.support.Commands;
import io.tallystick.tests.support.Eventually;
import io.tallystick.tests.support.Ports;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real nodes whose endorsers keep nothing: in processes of their own, and in enclaves on stand-in hardware. */
@Tag("long")
class DisklessClusterTest {
    @TempDir
    Path directory;

    @Test
    void rollingRestartKeepsServingAndALostMajorityTakesARestore() throws Exception {
        try (var cluster = new Processes(directory, 3, "--shards", "2", "--placement", "process", "--diskless")) {
            cluster.start(0, 1, 2);
            cluster.tally.assertFails(4, "unavailable", "get", "balance", "--timeout", "2s");
            provision(cluster);
            try (var load = new LiveLoad(cluster.home)) {
                for (int node = 0; node < 3; node++) {
                    load.await(100);
                    cluster.stop(node);
                    cluster.start(node);
                    cluster.awaitService("a restart without a disk");
                    assertThat(cluster.tally.run("cluster", "status").err()).contains("cluster provision");
                    provision(cluster);
                }
                load.audit();
            }
            assertThat(cluster.view().layout().endorserSet()).isEqualTo(4);
            cluster.tally.succeed("put", "balance", "70");

            // The servers stay, and start their verifiers' processes again.
            for (int node : new int[] {0, 1}) {
                Processes.processIn(cluster.home.node(node).verifierPidFile()).destroyForcibly();
            }
            Eventually.holds(
                    "both are back",
                    () -> cluster.view().nodes().values().stream()
                                    .filter(status -> status.endorserSet() == 0)
                                    .count()
                            == 2);
            cluster.tally.assertFails(4, "shard", "get", "balance", "--timeout", "5s");
            cluster.tally.assertFails(4, "the counter is lost", "cluster", "provision");
            String backup = directory.resolve("backup").toString();
            cluster.tally.succeed("backup", "--unconfirmed", backup);
            cluster.assertNoAlarm();

            cluster.kill(0, 1, 2);
            cluster.tally.succeed("restore", backup);
            cluster.start(0, 1, 2);
            provision(cluster);
            assertThat(cluster.tally.succeed("get", "balance")).isEqualTo("70\n");
        }
    }

    private static void provision(Processes cluster) throws IOException {
        Eventually.holds("every endorser is up", () -> cluster.view().endorsersReady() == 3);
        cluster.tally.succeed("cluster", "provision");
        cluster.awaitSettled();
    }

    @Test
    void enclavesGetTheSecretOnlyOnceTheyAreAdmittedAndKeepItOverARestart() throws Exception {
        var intel = new FakeIntel();
        String collateral = intel.writeTo(directory).toString();
        String build = "b1".repeat(32);
        String upgrade = "b2".repeat(32);
        List<Host> places = Host.local(3);
        try (var cluster = new Processes(directory, 3, "--shards", "2", "--placement", "occlum");
                var enclaves = new Resources()) {
            cluster.on(0).assertFails(2, "only in an enclave", "serve");
            var servers = new ArrayList<EnclaveServer>();
            for (int node = 0; node < 3; node++) {
                assertThat(cluster.home.node(node).trust()).doesNotExist();
                servers.add(enclaves.add(boot(new FakeEnclave(intel, node, build), places.get(node))));
            }
            cluster.serveOptions =
                    node -> List.of("--verifier", places.get(node).client().toString());
            cluster.start(0, 1, 2);
            assertThatThrownBy(() -> provision(cluster, intel)).hasMessageContaining("WRONG_MEASUREMENT");
            cluster.tally.succeed("cluster", "admit", "--mrenclave", build, "--mrsigner", FakeEnclave.SIGNER);

            // The commands know no root but Intel's.
            for (List<String> command : List.of(List.of("cluster", "provision"), List.of("attest"))) {
                Commands.Ran ran =
                        cluster.tally.run(Stream.concat(command.stream(), Stream.of("--collateral", collateral))
                                .toArray(String[]::new));
                assertThat(ran.code()).isEqualTo(3);
                assertThat(ran.err()).contains("WRONG_ROOT");
            }
            assertThat(cluster.view().endorsersReady()).isZero();

            provision(cluster, intel);
            cluster.awaitSettled();
            cluster.tally.succeed("put", "balance", "100");
            assertThat(cluster.tally.succeed("status")).contains("placement:     occlum");

            servers.get(0).close();
            enclaves.add(boot(new FakeEnclave(intel, 0, build), places.get(0)));
            Eventually.holds(
                    "it has unsealed its secret",
                    () -> cluster.view().nodes().get(0).endorserSet() == 0);
            cluster.tally.succeed("cluster", "provision", "--collateral", collateral);
            cluster.awaitSettled();

            servers.get(1).close();
            enclaves.add(boot(new FakeEnclave(intel, 1, upgrade), places.get(1)));
            Eventually.holds(
                    "the upgrade cannot unseal it", () -> cluster.log(1).contains("did not open"));
            assertThatThrownBy(() -> provision(cluster, intel)).hasMessageContaining("WRONG_MEASUREMENT");
            cluster.tally.succeed(
                    "cluster", "admit", "--keep", "--mrenclave", upgrade, "--mrsigner", FakeEnclave.SIGNER);
            provision(cluster, intel);
            cluster.awaitSettled();

            servers.get(2).close();
            cluster.awaitService("the last of the first enclaves ended");
            assertThat(cluster.tally.succeed("get", "balance")).isEqualTo("100\n");
            String teller = directory.resolve("teller.conf").toString();
            cluster.tally.succeed("client", "add", "teller", "--read", "", "--out", teller);
            assertThat(cluster.home.readClusterFile().policy().builds).hasSize(2);
            cluster.assertNoAlarm();
        }
    }

    private static EnclaveServer boot(FakeEnclave hardware, Host place) throws IOException {
        // A listener that has been closed keeps its port until its thread has come out of accept.
        Eventually.holds("the port is free", () -> Ports.isFree(place.client().port()));
        var server = new EnclaveServer(
                TrustedSide.inEnclave(256 << 20, new SecureRandom(), hardware),
                new InetSocketAddress(place.client().host(), place.client().port()),
                20);
        Threads.daemon("enclave", server::run).start();
        return server;
    }

    private static void provision(Processes cluster, FakeIntel intel) throws IOException {
        try (var admin = new Admin(cluster.home)) {
            var attestation = new Attestation(admin, intel.appraiser(admin.cluster.policy()));
            new Provisioning(admin, Optional.of(attestation), step -> {}).run();
        }
    }
}
