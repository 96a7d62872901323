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
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.Ports;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Real nodes whose endorsers keep nothing: in processes of their own, and in enclaves on stand-in hardware. */
@Tag("long")
class DisklessClusterTest extends HomeFixture {
    @Test
    void rollingRestartKeepsServingAndALostMajorityTakesARestore() throws Exception {
        try (var cluster = new Processes(home, 3, "--shards", "2", "--placement", "process", "--diskless")) {
            cluster.start(0, 1, 2);
            tally.assertFails(4, "unavailable", "get", "balance", "--timeout", "2s");
            provision(cluster);
            try (var load = new LiveLoad(home)) {
                for (int node = 0; node < 3; node++) {
                    load.await(100);
                    cluster.stop(node);
                    cluster.start(node);
                    cluster.awaitService("a restart without a disk");
                    assertThat(tally.run("cluster", "status").err()).contains("cluster provision");
                    provision(cluster);
                }
                load.audit();
            }
            assertThat(cluster.view().layout().endorserSet()).isEqualTo(4);
            tally.succeed("put", "balance", "70");

            // The servers stay, and start their verifiers' processes again.
            for (int node : new int[] {0, 1}) {
                Processes.processIn(home.node(node).verifierPidFile()).destroyForcibly();
            }
            Eventually.holds(
                    "both are back",
                    () -> cluster.view().nodes().values().stream()
                                    .filter(status -> status.endorserSet() == 0)
                                    .count()
                            == 2);
            tally.assertFails(4, "shard", "get", "balance", "--timeout", "5s");
            tally.assertFails(4, "the counter is lost", "cluster", "provision");
            String backup = pathOf("backup");
            tally.succeed("backup", "--unconfirmed", backup);
            cluster.assertNoAlarm();

            cluster.kill(0, 1, 2);
            tally.succeed("restore", backup);
            cluster.start(0, 1, 2);
            provision(cluster);
            assertThat(tally.succeed("get", "balance")).isEqualTo("70\n");
        }
    }

    private void provision(Processes cluster) throws IOException {
        Eventually.holds("every endorser is up", () -> cluster.view().endorsersReady() == 3);
        tally.succeed("cluster", "provision");
        cluster.awaitSettled();
    }

    @Test
    void enclavesGetTheSecretOnlyOnceTheyAreAdmittedAndKeepItOverARestart() throws Exception {
        var intel = new FakeIntel();
        String collateral = intel.writeTo(directory).toString();
        String build = "b1".repeat(32);
        String upgrade = "b2".repeat(32);
        List<Host> places = Host.local(3);
        try (var cluster = new Processes(home, 3, "--shards", "2", "--placement", "occlum");
                var enclaves = new Resources()) {
            cluster.on(0).assertFails(2, "only in an enclave", "serve");
            var servers = new ArrayList<EnclaveServer>();
            for (int node = 0; node < 3; node++) {
                assertThat(home.node(node).trust()).doesNotExist();
                servers.add(enclaves.add(boot(new FakeEnclave(intel, node, build), places.get(node))));
            }
            cluster.serveOptions =
                    node -> List.of("--verifier", places.get(node).client().toString());
            cluster.start(0, 1, 2);
            assertThatThrownBy(() -> provision(intel)).hasMessageContaining("WRONG_MEASUREMENT");
            tally.succeed("cluster", "admit", "--mrenclave", build, "--mrsigner", FakeEnclave.SIGNER);

            // The commands know no root but Intel's.
            assertWrongRoot(tally.run("cluster", "provision", "--collateral", collateral));
            assertWrongRoot(tally.run("attest", "--collateral", collateral));
            assertThat(cluster.view().endorsersReady()).isZero();

            provision(intel);
            cluster.awaitSettled();
            tally.succeed("put", "balance", "100");
            assertThat(tally.succeed("status")).contains("placement:     occlum");

            servers.get(0).close();
            enclaves.add(boot(new FakeEnclave(intel, 0, build), places.get(0)));
            Eventually.holds(
                    "it has unsealed its secret",
                    () -> cluster.view().nodes().get(0).endorserSet() == 0);
            tally.succeed("cluster", "provision", "--collateral", collateral);
            cluster.awaitSettled();

            servers.get(1).close();
            enclaves.add(boot(new FakeEnclave(intel, 1, upgrade), places.get(1)));
            Eventually.holds(
                    "the upgrade cannot unseal it", () -> cluster.log(1).contains("did not open"));
            assertThatThrownBy(() -> provision(intel)).hasMessageContaining("WRONG_MEASUREMENT");
            tally.succeed("cluster", "admit", "--keep", "--mrenclave", upgrade, "--mrsigner", FakeEnclave.SIGNER);
            provision(intel);
            cluster.awaitSettled();

            servers.get(2).close();
            cluster.awaitService("the last of the first enclaves ended");
            assertThat(tally.succeed("get", "balance")).isEqualTo("100\n");
            tally.succeed("client", "add", "teller", "--read", "", "--out", pathOf("teller.conf"));
            assertThat(home.readClusterFile().policy().builds).hasSize(2);
            cluster.assertNoAlarm();
        }
    }

    private static void assertWrongRoot(Commands.Ran ran) {
        assertThat(ran.code()).isEqualTo(3);
        assertThat(ran.err()).contains("WRONG_ROOT");
    }

    private static EnclaveServer boot(FakeEnclave hardware, Host place) throws IOException {
        // A listener that has been closed keeps its port until its thread has come out of accept.
        Eventually.holds("the port is free", () -> Ports.isFree(place.client().port()));
        var address =
                new InetSocketAddress(place.client().host(), place.client().port());
        var server = new EnclaveServer(TrustedSide.inEnclave(256 << 20, new SecureRandom(), hardware), address, 20);
        Threads.daemon("enclave", server::run).start();
        return server;
    }

    private void provision(FakeIntel intel) throws IOException {
        try (var admin = new Admin(home)) {
            var attestation = new Attestation(admin, intel.appraiser(admin.cluster.policy()));
            new Provisioning(admin, Optional.of(attestation), step -> {}).run();
        }
    }
}
