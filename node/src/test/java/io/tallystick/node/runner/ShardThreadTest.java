package io.tallystick.node.runner;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.socket.nio.NioSocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ShardThreadTest {
    @Test
    void wakeUpIsNotLostToAWaitInsideTheTurn() {
        var thread = new ShardThread(0);
        var turns = new AtomicInteger();
        thread.start(() -> thread.takeTurnsUntil(() -> turns.get() == 2, () -> {
            turns.incrementAndGet();
            thread.wake();
            LockSupport.parkNanos(1);
            return Long.MAX_VALUE;
        }));
        assertThat(thread.ended()).succeedsWithin(Duration.ofSeconds(30));
    }

    @Test
    void smallSyncOfAnIdleShardRunsOnItsOwnThreadBetweenTurns() {
        // A stall of the machine can send any one sync to the background.
        assertThat(Stream.generate(() -> whereSyncRuns(true, Long.MAX_VALUE)).limit(20))
                .contains("shard");
    }

    @Test
    void largeSyncAndSyncOfABusyShardRunInTheBackground() {
        assertThat(whereSyncRuns(false, Long.MAX_VALUE)).isEqualTo("background");
        assertThat(whereSyncRuns(true, 0)).isEqualTo("background");
    }

    @Test
    void stuckThreadIsNotGivenConnectionsWithoutLimit() {
        var thread = new ShardThread(0);
        var running = new CompletableFuture<Void>();
        var unstuck = new CompletableFuture<Void>();
        thread.start(() -> {
            running.complete(null);
            unstuck.join();
        });
        running.join();
        List<NioSocketChannel> channels =
                Stream.generate(NioSocketChannel::new).limit(200).toList();
        List<NioSocketChannel> refused = channels.stream()
                .filter(channel -> thread.adopt(channel).isEmpty())
                .toList();
        refused.forEach(channel -> channel.unsafe().closeForcibly());
        unstuck.complete(null);

        assertThat(refused).hasSize(200 - 128);
        assertThat(thread.ended()).succeedsWithin(Duration.ofSeconds(30));
        assertThat(channels).noneMatch(NioSocketChannel::isOpen);
    }

    /** Submits one sync in the first turn. Each turn then says that the shard is idle for this long. */
    private static String whereSyncRuns(boolean small, long idleNanos) {
        var thread = new ShardThread(0);
        var where = new CompletableFuture<String>();
        Executor syncs = thread.syncs(task -> where.complete("background"), () -> small);
        var turns = new AtomicInteger();
        thread.start(() -> thread.takeTurnsUntil(where::isDone, () -> {
            if (turns.getAndIncrement() == 0) {
                syncs.execute(() -> where.complete("shard"));
            }
            return idleNanos;
        }));
        assertThat(thread.ended()).succeedsWithin(Duration.ofSeconds(30));
        return where.join();
    }
}
