package io.tallystick.recovery.replica;

import io.tallystick.protocol.Lineage;
import io.tallystick.protocol.Mark;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.verifier.RecordSeal;
import io.tallystick.shard.ShardUnavailableException;
import io.tallystick.shard.engine.Follower;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Gives a follower the records of its group's log that continue its chain, and passes over the others: those that its
 * checkpoint covers, and those that were voided.
 */
final class Trail {
    private record Given(Place place, Mark mark) {}

    private final Group group;
    private final Follower follower;
    private final Detours detours;
    private final Mark base;
    private final Lineage lineage;
    private final ArrayDeque<Given> unaccepted = new ArrayDeque<>();

    private long index;
    private Mark end;
    /** The furthest record that was passed over since the last that was given. */
    private Position passedOver = Position.NONE;

    /** It starts after entry {@code index}. */
    Trail(Group group, long index, Follower follower, Detours detours) {
        this.group = group;
        this.index = index;
        this.follower = follower;
        this.detours = detours;
        this.base = follower.accepted();
        this.end = base;
        this.lineage = follower.lineage();
    }

    /** The last entry that has been gone through. */
    long index() {
        return index;
    }

    Position end() {
        return end.position();
    }

    /** Goes through the next entry, which must be committed. */
    void advance() throws IOException {
        List<byte[]> records = Entries.records(group.entry(index + 1));
        for (int ordinal = 0; ordinal < records.size(); ordinal++) {
            take(new Place(index + 1, ordinal), records.get(ordinal));
        }
        index++;
        forgetAccepted();
    }

    private void take(Place place, byte[] record) throws IOException {
        Mark mark = RecordSeal.mark(record);
        if (Arrays.equals(RecordSeal.previousTag(record), end.tag()) && detours.allows(place, mark.position())) {
            unaccepted.add(new Given(place, mark));
            end = mark;
            lineage.extend(mark.position());
            passedOver = Position.NONE;
            follower.replay(record);
        } else if (record.length == RecordSeal.BYTES
                && mark.position().era() > end().era()
                && detours.fork(group, place, record, base)) {
            throw new ShardUnavailableException("record " + mark.position() + " voids records that were replayed");
        } else {
            passedOver = passedOver.max(mark.position());
        }
    }

    /** The first record that the verifier has been given and has not accepted. */
    Optional<Place> firstUnaccepted() {
        forgetAccepted();
        return Optional.ofNullable(unaccepted.peek()).map(Given::place);
    }

    /** The last entry of which the verifier has accepted all that it needs. */
    long acceptedIndex() {
        return firstUnaccepted().map(place -> place.index() - 1).orElse(index);
    }

    private void forgetAccepted() {
        Mark accepted = follower.accepted();
        if (unaccepted.stream().anyMatch(given -> given.mark.equals(accepted))) {
            while (!unaccepted.remove().mark.equals(accepted)) {
                // Those before it were accepted too.
            }
        }
    }

    boolean contains(Position position) {
        return lineage.contains(position);
    }

    /** Whether the log has gone on without this chain. */
    boolean isLeftBehind() {
        return passedOver.compareTo(end()) > 0;
    }

    /** Whether a record that is final has gone by without being replayed, so that waiting will not bring it. */
    boolean hasMissed(Position certified) {
        return !contains(certified) && passedOver.compareTo(certified) >= 0;
    }
}
