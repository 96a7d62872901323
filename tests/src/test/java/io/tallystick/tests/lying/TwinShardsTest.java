package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Mode;
import io.tallystick.client.Result;
import io.tallystick.client.SimulatedNetwork;
import io.tallystick.client.Tallystick;
import io.tallystick.enclave.counter.Endorser;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.verifier.RecordHeader;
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
        client = follower();
        put("{bar}", "debit");
        certify();
    }

    @Test
    void creditInTheSameTwinIsFinal() {
        Result<?> credit = put("{foo}", "credit");
        certify();
        assertThat(credit.isFinal()).isTrue();
    }

    @Test
    void creditInTheOtherIsRefused() {
        serving = second;
        assertViolation(client.putAsync(bytes("{foo}"), bytes("credit")), Violation.ROLLBACK);
    }

    @Test
    void andSoItIsInTheNextRun() throws IOException {
        SimulatedNetwork.saveState(client, state);
        serving = second;
        assertViolation(follower().putAsync(bytes("{foo}"), bytes("credit")), Violation.ROLLBACK);
    }

    private Twin restore(List<ScriptedHost> backup) {
        ClusterFile file = cluster.beginGeneration(2, cluster.file.clients());
        var shards = new ArrayList<ScriptedHost>();
        for (ScriptedHost old : backup) {
            var shard = new ScriptedHost(cluster, shards.size());
            shard.current = file;
            byte[] request = shard.takePromise();
            old.log.forEach(shard::replay);
            shard.genesis(cluster.signGenesis(request, file, RecordHeader.logHead(old.log.get(old.log.size() - 1))));
            shard.certify();
            shards.add(shard);
        }
        return new Twin(shards, cluster.endorsers.get(0));
    }

    private Tallystick follower() {
        return SimulatedNetwork.client(
                cluster.config(cluster.admin),
                Tallystick.builder(Path.of("unused")).mode(Mode.DEFERRED).stateFile(state),
                scheduler,
                address -> (shard, toClient) -> {
                    host = serving.shards.get(shard);
                    cluster.endorsers.set(0, serving.endorser);
                    lines.add(new Line(toClient));
                    return lines.get(lines.size() - 1);
                },
                () -> 0,
                cluster.random);
    }
}
