package io.tallystick.node.cluster;

import io.tallystick.node.runner.ShardAlarm;
import io.tallystick.shard.link.AlarmException;
import java.util.function.Consumer;

/** Remembers alarms for the operator, since a fenced replica is rebuilt within seconds. Thread-safe. */
final class AlarmCount {
    private final Consumer<ShardAlarm> listener;
    private int count;
    private String last = "";

    AlarmCount(Consumer<ShardAlarm> listener) {
        this.listener = listener;
    }

    synchronized void add(int shard, AlarmException alarm) {
        listener.accept(new ShardAlarm(shard, alarm.alarm()));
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
