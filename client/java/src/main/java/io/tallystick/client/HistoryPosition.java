package io.tallystick.client;

import io.tallystick.protocol.Era;
import io.tallystick.protocol.Lineage;
import io.tallystick.protocol.Position;
import java.util.HexFormat;

/**
 * A position in a shard's history, with the hash of its generation. A position alone is ambiguous: restoring one backup
 * twice gives two generations with the same number and the same positions.
 *
 * @param generationHash the hash of the generation's topology in hex, or empty if a state file did not record it
 */
record HistoryPosition(Position position, String generationHash) {
    static final HistoryPosition NOTHING = new HistoryPosition(Position.NONE, "");

    int generation() {
        return Era.generation(position.era());
    }

    /** Whether the lineage runs through a twin of this position's generation. */
    private boolean hasTwinIn(Lineage lineage) {
        return !generationHash.isEmpty()
                && lineage.hasTwinOf(generation(), HexFormat.of().parseHex(generationHash));
    }

    boolean isIn(Lineage lineage) {
        return lineage.contains(position) && !hasTwinIn(lineage);
    }

    /** The later position, or {@code other} on a tie. A missing hash is taken from the other in the same generation. */
    HistoryPosition max(HistoryPosition other) {
        HistoryPosition later = position.compareTo(other.position) > 0 ? this : other;
        return later.generationHash.isEmpty() && generation() == other.generation()
                ? new HistoryPosition(later.position, generationHash + other.generationHash)
                : later;
    }
}
