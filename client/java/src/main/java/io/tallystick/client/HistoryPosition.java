package io.tallystick.client;

import io.tallystick.protocol.Era;
import io.tallystick.protocol.Lineage;
import io.tallystick.protocol.Position;
import java.util.HexFormat;

/**
 * A place in a shard's history that a client has seen. A position alone would not do: a backup that is restored twice
 * gives two generations of one number, whose positions are the same.
 *
 * @param generationHash the hash of the generation's topology in hex, or empty if a state file did not record it
 */
record HistoryPosition(Position position, String generationHash) {
    static final HistoryPosition NOTHING = new HistoryPosition(Position.NONE, "");

    int generation() {
        return Era.generation(position.era());
    }

    /** Whether that history runs through another generation of the same number as this one. */
    private boolean hasTwinIn(Lineage lineage) {
        return !generationHash.isEmpty()
                && lineage.hasTwinOf(generation(), HexFormat.of().parseHex(generationHash));
    }

    boolean isIn(Lineage lineage) {
        return lineage.contains(position) && !hasTwinIn(lineage);
    }

    /** The later of the two, or the other if they are level. If it has no hash, it takes that of its generation. */
    HistoryPosition max(HistoryPosition other) {
        HistoryPosition later = position.compareTo(other.position) > 0 ? this : other;
        return later.generationHash.isEmpty() && generation() == other.generation()
                ? new HistoryPosition(later.position, generationHash + other.generationHash)
                : later;
    }
}
