package io.tallystick.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.owner.cluster.Host;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.recovery.ratis.CounterMember;
import io.tallystick.recovery.ratis.GroupNames;
import io.tallystick.recovery.ratis.RatisServer;
import io.tallystick.recovery.ratis.Rpc;
import io.tallystick.shard.checkpoint.BlockSink;
import io.tallystick.tests.support.Eventually;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The test stands in for the rest of a node, and holds the thread on which Ratis applies entries. */
@Tag("long")
class StuckRatisTest implements CounterMember.Listener, Rpc.Handler {
    private final CompletableFuture<Void> stuck = new CompletableFuture<>();
    private final CompletableFuture<byte[]> released = new CompletableFuture<>();

    @Test
    void nodeStopsThoughAThreadOfRatisNeverEnds(@TempDir Path directory) throws Exception {
        Address address = Host.local(1).get(0).peer();
        var listenOn = new InetSocketAddress(address.host(), address.port());
        var names = new GroupNames(new byte[32], 2);
        var ratis = new RatisServer(0, listenOn, directory, names, Optional.empty(), 1 << 20, this, Runnable::run);
        try {
            var member = new CounterMember(ratis, this);
            ratis.open(member, Map.of(0, address));
            Eventually.holds("the only member leads", () -> member.leadingTerm() != 0);
            var unused = member.propose(CounterMember.layoutEntry(1, new byte[1]));
            assertThat(stuck).succeedsWithin(Duration.ofMinutes(1));

            Assertions.assertTimeoutPreemptively(Duration.ofMinutes(1), () -> ratis.close());
        } finally {
            released.complete(new byte[0]);
        }
    }

    @Override
    public void published(byte[] layout) {
        stuck.complete(null);
        released.join();
    }

    @Override
    public void ordered(List<byte[]> requests) {}

    @Override
    public CompletableFuture<byte[]> fetchSnapshot(int node) {
        return released;
    }

    @Override
    public CompletableFuture<byte[]> call(byte[] request) {
        return released;
    }

    @Override
    public void stream(byte[] request, BlockSink sink) {}
}
