package io.tallystick.node.runner;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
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
}
