package io.tallystick.shard.link;

import io.tallystick.protocol.channel.Alarm;

/** The verifier has caught its host, or the host's data, and has stopped for good. */
public final class AlarmException extends RuntimeException {
    private final transient Alarm alarm;

    AlarmException(Alarm alarm) {
        super(alarm.description());
        this.alarm = alarm;
    }

    public Alarm alarm() {
        return alarm;
    }
}
