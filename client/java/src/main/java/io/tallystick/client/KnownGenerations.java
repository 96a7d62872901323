package io.tallystick.client;

import io.tallystick.protocol.Era;
import io.tallystick.protocol.Lineage;
import io.tallystick.protocol.channel.Welcome;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;

/**
 * The one generation of each number that a client has used. All its shards share this, or a host could lead each of them
 * to another twin. Only the network's thread uses it.
 */
final class KnownGenerations {
    private final Map<Integer, byte[]> hashes = new HashMap<>();

    KnownGenerations(Collection<HistoryPosition> remembered) {
        for (HistoryPosition seen : remembered) {
            if (!seen.generationHash().isEmpty()) {
                hashes.put(seen.generation(), HexFormat.of().parseHex(seen.generationHash()));
            }
        }
    }

    /** Whether the verifier runs in a twin of one of them. */
    boolean hasTwinOf(Welcome welcome) {
        Lineage lineage = welcome.lineage();
        int running = Era.generation(lineage.end().era());
        return lineage.hasTwinOf(running, hashes.getOrDefault(running, welcome.topologyHash()));
    }

    void add(Welcome welcome) {
        hashes.put(Era.generation(welcome.lineage().end().era()), welcome.topologyHash());
    }
}
