package io.tallystick.recovery.replica;

import io.tallystick.protocol.Lineage;
import io.tallystick.protocol.Mark;
import io.tallystick.protocol.verifier.RecordSeal;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds the records that lead from a checkpoint to a given record, among others that were voided. */
final class Ancestry {
    private Ancestry() {}

    /**
     * Follows the tags back from entry {@code last}.
     *
     * @return the positions of the record with {@code tag} and of its ancestors; empty if they do not reach {@code base}
     */
    static Optional<Lineage> trace(Group group, long last, byte[] tag, Mark base, Set<Place> refused)
            throws IOException {
        var lineage = new Lineage();
        byte[] wanted = tag;
        for (long index = last; index > group.base().index() && !Arrays.equals(wanted, base.tag()); index--) {
            List<byte[]> records = Entries.records(group.entry(index));
            for (int ordinal = records.size() - 1; ordinal >= 0 && !Arrays.equals(wanted, base.tag()); ordinal--) {
                byte[] record = records.get(ordinal);
                if (Arrays.equals(RecordSeal.tag(record), wanted) && !refused.contains(new Place(index, ordinal))) {
                    if (!lineage.contains(RecordSeal.position(record))) {
                        lineage.extend(RecordSeal.position(record));
                    }
                    wanted = RecordSeal.previousTag(record);
                }
            }
        }
        return Arrays.equals(wanted, base.tag()) ? Optional.of(lineage) : Optional.empty();
    }
}
