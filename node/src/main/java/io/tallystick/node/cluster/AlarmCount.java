package io.tallystick.node.cluster;

import io.tallystick.shard.link.AlarmException;
import java.util.function.Consumer;

/** A fenced replica is rebuilt within seconds, and the operator must still get to know. Thread-safe. */
final class AlarmCount implements Consumer<AlarmException> {
    private int count;
    private String last = "";

    @Override
    public synchronized void accept(AlarmException alarm) {
        count++;
        last = alarm.alarm().description();
    }

    synchronized int count() {
        return count;
    }

    synchronized String last() {
        return last;
    }
}
