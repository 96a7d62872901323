package io.tallystick.protocol.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Lines;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.protocol.crypto.Sha256;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The part of a cluster file that holds for a whole generation: who owns, verifies and endorses which keys. */
public final class Topology {
    public static final int ID_BYTES = 16;

    private final byte[] clusterId;
    private final int generation;
    private final PublicKey owner;
    private final Placement placement;
    private final List<PublicKey> shards;
    private final short[] shardBySlot;
    private final List<PublicKey> endorsers;
    private final byte[] hash;

    private Topology(
            byte[] clusterId,
            int generation,
            PublicKey owner,
            Placement placement,
            List<PublicKey> shards,
            short[] shardBySlot,
            List<PublicKey> endorsers) {
        this.clusterId = clusterId;
        this.generation = generation;
        this.owner = owner;
        this.placement = placement;
        this.shards = List.copyOf(shards);
        this.shardBySlot = shardBySlot;
        this.endorsers = List.copyOf(endorsers);
        this.hash = Sha256.of(text().getBytes(UTF_8));
    }

    /** The first generation of a cluster, with the hash slots shared out evenly. */
    public static Topology first(ClusterSecret secret, Placement placement, int shardCount, List<PublicKey> endorsers) {
        short[] shardBySlot = new short[HashSlots.COUNT];
        for (int slot = 0; slot < HashSlots.COUNT; slot++) {
            shardBySlot[slot] = (short) (slot * shardCount / HashSlots.COUNT);
        }
        return new Topology(
                secret.clusterId(),
                1,
                secret.owner(),
                placement,
                shardKeys(secret, shardCount),
                shardBySlot,
                endorsers);
    }

    private static List<PublicKey> shardKeys(ClusterSecret secret, int count) {
        return IntStream.range(0, count)
                .mapToObj(shard -> secret.shardKey(shard).publicKey())
                .collect(Collectors.toList());
    }

    static Topology parse(Lines lines) {
        byte[] clusterId = lines.hex(lines.take("cluster"), ID_BYTES);
        int generation = lines.number(lines.take("generation"));
        var owner = new PublicKey(lines.hex(lines.take("owner"), PublicKey.BYTES));
        String label = lines.take("placement");
        Placement placement = Arrays.stream(Placement.values())
                .filter(known -> known.label().equals(label))
                .findAny()
                .orElseThrow(() -> lines.error("this release does not know that placement"));
        List<PublicKey> shards = parseKeys(lines, "shard");
        short[] shardBySlot = new short[HashSlots.COUNT];
        for (int next = 0; next < HashSlots.COUNT; ) {
            List<String> fields = lines.fields("slots", 3);
            int last = lines.number(fields.get(1));
            int shard = lines.number(fields.get(2));
            if (lines.number(fields.get(0)) != next
                    || last < next
                    || last >= HashSlots.COUNT
                    || shard >= shards.size()) {
                throw lines.error("the slots must run from 0 to 16383 in order, each given to a listed shard");
            }
            Arrays.fill(shardBySlot, next, last + 1, (short) shard);
            next = last + 1;
        }
        return new Topology(clusterId, generation, owner, placement, shards, shardBySlot, parseKeys(lines, "endorser"));
    }

    private static List<PublicKey> parseKeys(Lines lines, String name) {
        var keys = new ArrayList<PublicKey>();
        do {
            List<String> fields = lines.fields(name, 2);
            var key = new PublicKey(lines.hex(fields.get(1), PublicKey.BYTES));
            if (lines.number(fields.get(0)) != keys.size() || keys.size() == Limits.SHARDS || keys.contains(key)) {
                throw lines.error("each " + name + " needs the next number and a key of its own");
            }
            keys.add(key);
        } while (lines.at(name));
        return keys;
    }

    /** The same shards in a later generation, which has endorsers of its own. */
    public Topology inGeneration(int later, List<PublicKey> newEndorsers) {
        return new Topology(clusterId, later, owner, placement, shards, shardBySlot, newEndorsers);
    }

    /** The same shards, with the keys of this secret and in this placement. Only a new generation may differ in these. */
    public Topology under(ClusterSecret secret, Placement where) {
        return new Topology(
                clusterId, generation, owner, where, shardKeys(secret, shards.size()), shardBySlot, endorsers);
    }

    public byte[] clusterId() {
        return clusterId.clone();
    }

    public int generation() {
        return generation;
    }

    public PublicKey owner() {
        return owner;
    }

    public Placement placement() {
        return placement;
    }

    /** Each shard's public key, by shard number. */
    public List<PublicKey> shards() {
        return shards;
    }

    /** Whether the secret was replaced between the two generations. */
    public boolean hasOtherKeysThan(Topology other) {
        return !shards.get(0).equals(other.shards.get(0));
    }

    public List<PublicKey> endorsers() {
        return endorsers;
    }

    public int shardOf(byte[] key, int at, int length) {
        return shards.size() == 1 ? 0 : shardBySlot[HashSlots.of(key, at, length)];
    }

    /** The lines of the cluster file, which are equal exactly when the topologies are. */
    public String text() {
        var text = new StringBuilder("cluster " + Bytes.hex(clusterId) + "\ngeneration " + generation + "\nowner "
                + owner + "\nplacement " + placement.label() + "\n");
        for (int shard = 0; shard < shards.size(); shard++) {
            text.append("shard " + shard + " " + shards.get(shard) + "\n");
        }
        int first = 0;
        for (int slot = 0; slot < HashSlots.COUNT; slot++) {
            if (slot == HashSlots.COUNT - 1 || shardBySlot[slot + 1] != shardBySlot[slot]) {
                text.append("slots " + first + " " + slot + " " + shardBySlot[slot] + "\n");
                first = slot + 1;
            }
        }
        for (int endorser = 0; endorser < endorsers.size(); endorser++) {
            text.append("endorser " + endorser + " " + endorsers.get(endorser) + "\n");
        }
        return text.toString();
    }

    /** Names the generation. Its number would not do: a backup that is restored in two places gives the same one twice. */
    public byte[] hash() {
        return hash.clone();
    }
}
