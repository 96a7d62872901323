package io.tallystick.tests.simulator;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Mode;
import io.tallystick.client.Range;
import io.tallystick.client.SimulatedNetwork;
import io.tallystick.client.Tallystick;
import io.tallystick.protocol.verifier.TableShape;
import io.tallystick.shard.engine.ShardOptions;
import io.tallystick.tests.support.BlockFiles;
import io.tallystick.tests.support.Randomness;
import io.tallystick.tests.support.Scheduler;
import io.tallystick.tests.support.TestCluster;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Damage to a stopped store's files gives an alarm or the right data, and never other data. */
@Tag("long")
@Tag("parallel")
class StoredBytesTest {
    private final Scheduler scheduler = new Scheduler();
    private final TestCluster cluster = new TestCluster(1, 1, 1);
    private final TreeMap<String, String> expected = new TreeMap<>();
    private Machine machine;
    private Map<String, byte[]> data;
    private Map<String, byte[]> trust;

    /** Leaves a checkpoint with pages and deferred cells, and a log after it, all of it final. */
    @BeforeEach
    void storeAndStop() throws IOException {
        var options = new ShardOptions(Duration.ofSeconds(1), 600, TableShape.MAX_CACHED_NODES, 3000, 1);
        machine = new Machine(cluster, scheduler, Randomness.seeded(1), options);
        Tallystick client = connect();
        for (int i = 0; i < 24; i++) {
            expected.put("k" + i, "v" + i);
            scheduler.await(client.putAsync(bytes("k" + i), bytes("v" + i)));
        }
        scheduler.advance(Duration.ofSeconds(1));
        machine.crash(false);
        data = machine.disk.image(Machine.DATA);
        trust = machine.disk.image(Machine.TRUST);
        assertThat(data.keySet().stream().map(name -> name.replaceAll("-[^/]*$", "")))
                .containsExactly("/data-0/checkpoint", "/data-0/genesis", "/data-0/log");
    }

    @Test
    void anyOneByteChanged() throws IOException {
        for (Map.Entry<String, byte[]> file : data.entrySet()) {
            for (int at = 0; at < file.getValue().length; at++) {
                byte[] changed = file.getValue().clone();
                changed[at] ^= 1;
                assertThat(startsWith(file.getKey(), changed))
                        .as("%s, byte %d", file.getKey(), at)
                        .isEqualTo(file.getKey().endsWith("genesis"));
            }
        }
    }

    /** Someone who means to tamper mends the checksum too, which leaves only the verifier's checks. */
    @Test
    void anyOneByteChangedUnderAGoodChecksum() throws IOException {
        for (Map.Entry<String, byte[]> file : data.entrySet()) {
            if (!file.getKey().endsWith("genesis")) {
                for (byte[] changed :
                        BlockFiles.withEachByteChanged(file.getValue()).toList()) {
                    assertThat(startsWith(file.getKey(), changed))
                            .as("%s, byte %d", file.getKey(), Arrays.mismatch(changed, file.getValue()))
                            .isFalse();
                }
            }
        }
    }

    /** Returns whether the store starts, having checked its data if it does and its alarm if it does not. */
    private boolean startsWith(String name, byte[] contents) throws IOException {
        var files = new TreeMap<>(data);
        files.put(name, contents);
        machine.disk.restore(Machine.DATA, files);
        machine.disk.restore(Machine.TRUST, trust);
        machine.alarms.clear();
        machine.start();
        if (machine.isDown()) {
            assertThat(machine.alarms).isNotEmpty();
            return false;
        }
        scheduler.runUntil(machine::isServing);
        var found = new TreeMap<String, String>();
        var scan = scheduler.await(connect().scanAsync(Range.all(), 100)).value();
        scan.entries().forEach(entry -> found.put(Span.text(entry.key()), entry.text()));
        assertThat(found).isEqualTo(expected);
        machine.crash(false);
        return true;
    }

    private Tallystick connect() {
        return SimulatedNetwork.client(
                cluster.config(cluster.admin), Mode.ONLINE, scheduler, machine, () -> 0, cluster.random);
    }
}
