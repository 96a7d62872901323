package io.tallystick.node;

import io.tallystick.protocol.Violation;
import io.tallystick.shard.link.AlarmException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** A verifier refused a shard's stored history at start. Nothing in that shard's directory was changed. */
public final class RefusedHistoryException extends RuntimeException {
    private static final Set<String> OF_ONE_RECORD = Set.of(
            Violation.FORGED_RECORD.name(),
            Violation.BROKEN_CHAIN.name(),
            Violation.REPLAY_MISMATCH.name(),
            Violation.MALFORMED_BATCH.name());

    private final boolean ofOneRecord;
    private final long acceptedRecords;

    RefusedHistoryException(
            int shard, Path directory, AlarmException alarm, Optional<String> damage, long acceptedRecords) {
        super(
                "integrity violation on shard " + shard + ": " + alarm.getMessage()
                        + damage.map(where -> "; " + where).orElse("") + ". Nothing was changed. Put the true "
                        + directory + " back"
                        + (isOfOneRecord(alarm) ? ", or run 'tally recover'." : ", and start again."),
                alarm);
        this.ofOneRecord = isOfOneRecord(alarm);
        this.acceptedRecords = acceptedRecords;
    }

    private static boolean isOfOneRecord(AlarmException alarm) {
        return OF_ONE_RECORD.contains(alarm.alarm().violation());
    }

    /** If a record was refused, how many before it were accepted. */
    OptionalLong recordsBeforeTheRefusedOne() {
        return ofOneRecord ? OptionalLong.of(acceptedRecords) : OptionalLong.empty();
    }
}
