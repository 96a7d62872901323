package io.tallystick.tests;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.client.Mode;
import io.tallystick.client.Tallystick;
import io.tallystick.client.UnconfirmedException;
import io.tallystick.node.lifecycle.Resources;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.request.Op;
import io.tallystick.recovery.file.ShardFiles;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Nodes;
import io.tallystick.tests.support.Prerequisites;
import io.tallystick.tests.support.RawClient;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Whatever holds up shard 0 of a server, shard 1 goes on making results final. */
@Tag("long")
class NeighboursTest extends HomeFixture {
    @Test
    void diskThatHangs() throws Exception {
        Prerequisites.program("strace");
        // Each thread's first sync of this file succeeds, which lets the shard start. Any other takes an hour.
        String strace = "strace -f -o /dev/null -e trace=fdatasync -e inject=fdatasync:delay_enter=3600s:when=2+ -P";
        var hangLog = new ArrayList<>(List.of(strace.split(" ", -1)));
        hangLog.add(new ShardFiles(home.shard(0)).segment(1).toString());
        try (JavaProcess server = JavaProcess.tallyUnder(hangLog, home, "serve", "--port", "0", "--shards", "2")
                .awaitOutput("ready on")) {
            Tallystick stalled = Nodes.client(home, Mode.ONLINE, Duration.ofHours(1));
            byte[] key = keyOn(0, stalled);
            stalled.putAsync(key, bytes("1"))
                    .copy()
                    .completeOnTimeout(null, 3, TimeUnit.SECONDS)
                    .join();
            CompletableFuture<?> hung = stalled.putAsync(key, bytes("2"));

            assertShardOneServes(stalled);
            assertThat(hung).isNotDone();
            assertThatThrownBy(() -> stalled.close(Duration.ofMillis(1))).isInstanceOf(UnconfirmedException.class);
        }
    }

    /** Each asks for 4 GiB of replies. */
    @Test
    void clientsThatDoNotRead() throws Exception {
        try (JavaProcess server = JavaProcess.serve(home, 2);
                Tallystick client = Nodes.client(home, Mode.ONLINE);
                var deaf = new Resources()) {
            byte[] key = keyOn(0, client);
            client.put(key, new byte[Limits.VALUE_BYTES]);
            for (int i = 0; i < 50; i++) {
                RawClient raw = deaf.add(new RawClient(home).open());
                raw.send(raw.frame(Collections.nCopies(4096, Op.GET.request(key))));
            }
            assertShardOneServes(client);
        }
    }

    /** To a client that uses shard 0 too, and to a new one. */
    private void assertShardOneServes(Tallystick old) throws IOException {
        try (Tallystick fresh = Nodes.client(home, Mode.ONLINE)) {
            byte[] key = keyOn(1, old);
            for (int i = 0; i < 100; i++) {
                assertThat(old.put(key, bytes("value " + i)).isFinal()).isTrue();
                assertThat(fresh.get(key).value().orElseThrow().text()).isEqualTo("value " + i);
            }
        }
    }

    private static byte[] keyOn(int shard, Tallystick client) {
        return IntStream.iterate(0, n -> n + 1)
                .mapToObj(n -> bytes("key " + n))
                .filter(key -> client.shardOf(key) == shard)
                .findFirst()
                .orElseThrow();
    }
}
