package io.tallystick.client;

import io.tallystick.protocol.Era;
import io.tallystick.protocol.Lineage;
import io.tallystick.protocol.channel.Welcome;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;

/**
 * The hash of each generation that a client has used, by number. All the client's shards share this, because a host
 * could otherwise lead each shard to a different twin. Only the network's thread uses it.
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

    /** Whether the verifier runs in a twin of a known generation. */
    boolean hasTwinOf(Welcome welcome) {
        Lineage lineage = welcome.lineage();
        int running = Era.generation(lineage.end().era());
        return lineage.hasTwinOf(running, hashes.getOrDefault(running, welcome.topologyHash()));
    }

    void add(Welcome welcome) {
        hashes.put(Era.generation(welcome.lineage().end().era()), welcome.topologyHash());
    }
}
