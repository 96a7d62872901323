package io.tallystick.shard.link;

import io.tallystick.protocol.Violation;
import io.tallystick.protocol.channel.Alarm;
import java.util.stream.Stream;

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

    /** Whether the check that failed is one that a single bad log record can fail. */
    public boolean mayConcernOneRecord() {
        return Stream.of(
                        Violation.FORGED_RECORD,
                        Violation.BROKEN_CHAIN,
                        Violation.REPLAY_MISMATCH,
                        Violation.MALFORMED_BATCH)
                .anyMatch(violation -> violation.name().equals(alarm.violation()));
    }
}
