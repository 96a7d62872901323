package io.tallystick.tests.simulator;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.tallystick.client.IntegrityViolationException;
import io.tallystick.client.Mode;
import io.tallystick.client.Tallystick;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Node 2 misses a debit, and node 0 is rolled back to before it. Those two are a majority, so by Raft's rules all is well,
 * and only the counter can tell. What happens when node 1 comes back depends on whether it still has the debit.
 */
class MajorityRollbackTest {
    private static final byte[] KEY = bytes("balance");

    private World world;
    private int shard;

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {0, 1})
    void othersAreRebuiltFromTheReplicaThatKnowsTheDebitToBeCommitted(long seed) throws IOException {
        rollBackAMajority(seed);

        world.mendNetwork();
        world.scheduler.runUntil(() -> world.leaderOf(shard).isPresent());
        settle();

        assertThat(read()).isEqualTo(bytes("0"));
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {0, 1})
    void shardStaysRefusedWhenRaftCutsOffTheLastCopyOfTheDebit(long seed) throws IOException {
        rollBackAMajority(seed);
        // A member that restarts no longer knows which entries are committed.
        world.nodes.get(1).crash(false);
        world.nodes.get(1).start();

        world.mendNetwork();
        world.scheduler.advance(Duration.ofMinutes(10));

        assertRollbackIsReported();
    }

    private void rollBackAMajority(long seed) throws IOException {
        world = new World(seed);
        shard = world.cluster.file.topology().shardOf(KEY, 0, KEY.length);
        SimulatedNode liar = world.nodes.get(0);
        write("100");
        Runnable rollBack = liar.snapshot(shard);
        world.isolate(2);
        write("0");

        liar.crash(false);
        world.mendNetwork();
        world.isolate(1);
        rollBack.run();
        liar.start();
        settle();
        assertRollbackIsReported();
    }

    /** Leaves time for elections, and for several of a replica's longest pauses. */
    private void settle() {
        world.scheduler.advance(Duration.ofMinutes(1));
    }

    private void write(String value) {
        settle();
        world.scheduler.await(newClient().putAsync(KEY, bytes(value)));
        settle();
    }

    private byte[] read() {
        var result = world.scheduler.await(newClient().getAsync(KEY));
        return result.value().orElseThrow().value();
    }

    /** A new client has seen no result, so it cannot notice a rollback by itself. */
    private Tallystick newClient() {
        return world.client(world.cluster.admin, Mode.ONLINE);
    }

    private void assertRollbackIsReported() {
        var violation = assertThrows(IntegrityViolationException.class, this::read);
        assertThat(violation.code()).isEqualTo("ROLLBACK");
    }
}
