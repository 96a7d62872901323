package io.tallystick.recovery.replica;

import io.tallystick.protocol.Lineage;
import io.tallystick.protocol.Mark;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.verifier.RecordSeal;
import java.io.IOException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a replica has learnt about the records of its group's log that are not history. A verifier cannot take a record
 * back, so each lesson costs a reload, and this outlives them. Honest hosts never cause one.
 */
final class Detours {
    private final Set<Place> refused = new HashSet<>();
    private @Nullable Place suspect;

    /** Up to this entry, only the records in {@link #branch} are replayed. */
    private long forkIndex = -1;

    private Lineage branch = new Lineage();

    boolean allows(Place place, Position position) {
        return !refused.contains(place) && (place.index() > forkIndex || branch.contains(position));
    }

    /**
     * Notes a record that failed to replay. The first time, this replica's own memory may be at fault.
     *
     * @return whether a fresh verifier has now refused it too, so that the usable log ends before it
     */
    boolean blame(Place place) {
        boolean again = place.equals(suspect);
        suspect = place;
        if (again) {
            refused.add(place);
            forgetBranch();
        }
        return again;
    }

    /** Considers a start record that voids records which were replayed. Returns whether to reload and follow it. */
    boolean fork(Group group, Place place, byte[] start, Mark base) throws IOException {
        if (place.index() <= forkIndex || refused.contains(place)) {
            return false;
        }
        Optional<Lineage> found = Ancestry.trace(group, place.index(), RecordSeal.tag(start), base, refused);
        if (found.isPresent()) {
            branch = found.get();
            branch.extend(RecordSeal.position(start));
            forkIndex = place.index();
        }
        return found.isPresent();
    }

    void forgetBranch() {
        forkIndex = -1;
    }
}
