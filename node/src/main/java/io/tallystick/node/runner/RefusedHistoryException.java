package io.tallystick.node.runner;

import io.tallystick.protocol.Position;
import io.tallystick.shard.link.AlarmException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A verifier refused a shard's stored history at start. Nothing in that shard's directory was changed. */
public final class RefusedHistoryException extends RuntimeException {
    private final String reason;
    /** How many log records were accepted before one was refused. Negative if the refusal was not of a record. */
    private final long acceptedRecords;

    private transient @Nullable ShardAlarm alarm;

    private RefusedHistoryException(int shard, String reason, String remedy, long acceptedRecords) {
        super("integrity violation on shard " + shard + ": " + reason + ". " + remedy);
        this.reason = reason;
        this.acceptedRecords = acceptedRecords;
    }

    /** For a cluster whose nodes have refused their data. */
    public RefusedHistoryException(String message) {
        super("integrity violation: " + message);
        this.reason = message;
        this.acceptedRecords = -1;
    }

    static RefusedHistoryException atStart(
            int shard, Path directory, AlarmException alarm, Optional<String> damage, long acceptedRecords) {
        String reason = alarm.getMessage() + damage.map(where -> "; " + where).orElse("");
        String remedy = "Nothing was changed. Put the true " + directory
                + " back; if it is lost, run 'tally restore' with a backup, or 'tally recover' to go on from what is left.";
        long accepted = alarm.mayConcernOneRecord() ? acceptedRecords : -1;
        var refusal = new RefusedHistoryException(shard, reason, remedy, accepted);
        refusal.alarm = new ShardAlarm(shard, alarm.alarm());
        return refusal;
    }

    public static RefusedHistoryException beyondRecovery(int shard, Path directory, String reason) {
        String remedy = "Nothing in " + directory
                + " can be recovered. Put the true directory back, restore a backup, or give up the shard's keys with --discard "
                + shard + ".";
        return new RefusedHistoryException(shard, reason, remedy, -1);
    }

    public static RefusedHistoryException otherHistory(int shard, Path directory, Position end) {
        String reason = "its history, which ends at record " + end
                + ", is from an earlier generation or a copy of this home, or the trust directory is old";
        String remedy = "Put the true " + directory
                + " back, restore a backup, or, if you are sure of this data, add --other-history.";
        return new RefusedHistoryException(shard, reason, remedy, -1);
    }

    /** The signed alarm, if one of this process's own verifiers raised it. */
    public Optional<ShardAlarm> alarm() {
        return Optional.ofNullable(alarm);
    }

    public String reason() {
        return reason;
    }

    /** If a record was refused, how many before it were accepted. */
    public OptionalLong recordsBeforeTheRefusedOne() {
        return acceptedRecords >= 0 ? OptionalLong.of(acceptedRecords) : OptionalLong.empty();
    }
}
