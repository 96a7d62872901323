package io.tallystick.tests.lying;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Result;
import io.tallystick.client.SimulatedNetwork;
import io.tallystick.enclave.counter.Endorser;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.tests.support.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** R14 across shards: a client with the first generation's file is led to one twin for a debit, and another for its credit. */
class TwinShardsTest extends Stage {
    private record Twin(List<ScriptedHost> shards, Endorser endorser) {}

    private Path state;
    private Twin first;
    private Twin second;
    private Twin serving;

    @BeforeEach
    void debitInTheFirstTwin(@TempDir Path directory) {
        state = directory.resolve("client.state");
        cluster = new TestCluster(2, 1, 1);
        List<ScriptedHost> backup =
                List.of(new ScriptedHost(cluster, 0).create(), new ScriptedHost(cluster, 1).create());
        first = restore(backup);
        second = restore(backup);
        serving = first;
        client = connect(cluster.file, state);
        putAndCertify("{bar}", "debit");
    }

    @Test
    void creditInTheSameTwinIsFinal() {
        Result<?> credit = putAndCertify("{foo}", "credit");
        assertThat(credit.isFinal()).isTrue();
    }

    @Test
    void creditInTheOtherIsRefused() {
        serving = second;
        assertViolation(putAsync("{foo}", "credit"), Violation.ROLLBACK);
    }

    @Test
    void andSoItIsInTheNextRun() throws IOException {
        SimulatedNetwork.saveState(client, state);
        serving = second;
        client = connect(cluster.file, state);
        assertViolation(putAsync("{foo}", "credit"), Violation.ROLLBACK);
    }

    @Override
    ScriptedHost hostOf(int shard) {
        cluster.endorsers.set(0, serving.endorser);
        return serving.shards.get(shard);
    }

    private Twin restore(List<ScriptedHost> backup) {
        ClusterFile file = cluster.beginGeneration(2, cluster.file.clients());
        var shards = new ArrayList<ScriptedHost>();
        for (ScriptedHost old : backup) {
            shards.add(new ScriptedHost(cluster, shards.size()).restore(file, old.log));
        }
        return new Twin(shards, cluster.endorsers.get(0));
    }
}
