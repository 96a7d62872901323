package io.tallystick.recovery.replica;

import io.tallystick.protocol.Lineage;
import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.verifier.RecordHeader;
import io.tallystick.recovery.replica.Entries.RecordLocation;
import java.io.IOException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The records in the replicated log that failed replay, or that a later leader voided. Rejecting one restarts the
 * verifier, so the set is kept across restarts. Honest hosts never write such a record.
 */
final class RejectedRecords {
    private final Set<RecordLocation> refused = new HashSet<>();
    private @Nullable RecordLocation suspect;

    /** Up to this entry, only the records in {@link #branch} are replayed. */
    private long forkIndex = -1;

    private Lineage branch = new Lineage();

    boolean allows(RecordLocation location, Position position) {
        return !refused.contains(location) && (location.index() > forkIndex || branch.contains(position));
    }

    /**
     * Notes a record that failed replay. One failure does not reject it, since this replica's memory may be at fault.
     *
     * @return whether a second verifier has now refused the record, so that the usable log ends before it
     */
    boolean blame(RecordLocation location) {
        boolean again = location.equals(suspect);
        suspect = location;
        if (again) {
            refused.add(location);
            forgetBranch();
        }
        return again;
    }

    /**
     * Considers a start record that voids records which were replayed.
     *
     * @return whether the start record descends from {@code base}, in which case the next verifier replays only its branch
     */
    boolean fork(ReplicatedLog group, RecordLocation location, byte[] start, LogHead base) throws IOException {
        if (location.index() <= forkIndex || refused.contains(location)) {
            return false;
        }
        Optional<Lineage> found = Entries.ancestry(group, location.index(), RecordHeader.tag(start), base, refused);
        if (found.isPresent()) {
            branch = found.get();
            branch.extend(RecordHeader.position(start));
            forkIndex = location.index();
        }
        return found.isPresent();
    }

    void forgetBranch() {
        forkIndex = -1;
    }
}
