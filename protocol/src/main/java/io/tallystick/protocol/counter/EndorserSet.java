package io.tallystick.protocol.counter;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.protocol.crypto.Sha256;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The endorsers that make up the counter for a time. The cluster file names a generation's first set, and each later
 * one comes from a {@link Succession}.
 *
 * <pre>
 * topology's hash:32 | number:i32 | count:u8 | endorser's public key:32*
 * </pre>
 */
public final class EndorserSet {
    private final byte[] topologyHash;
    private final int number;
    private final List<PublicKey> members;

    private EndorserSet(byte[] topologyHash, int number, List<PublicKey> members) {
        this.topologyHash = topologyHash;
        this.number = number;
        this.members = List.copyOf(members);
    }

    public static EndorserSet first(Topology topology) {
        return new EndorserSet(topology.hash(), 0, topology.endorsers());
    }

    public EndorserSet next(List<PublicKey> newMembers) {
        return new EndorserSet(topologyHash, number + 1, newMembers);
    }

    public static EndorserSet read(Reader in) {
        return new EndorserSet(in.raw(Sha256.BYTES), in.i32(), readMembers(in));
    }

    static List<PublicKey> readMembers(Reader in) {
        var members = new ArrayList<PublicKey>();
        for (int left = in.u8(); left > 0; left--) {
            members.add(new PublicKey(in.raw(PublicKey.BYTES)));
        }
        return members;
    }

    public Buffer write(Buffer out) {
        return writeMembers(out.raw(topologyHash).i32(number));
    }

    Buffer writeMembers(Buffer out) {
        out.u8(members.size());
        members.forEach(member -> out.raw(member.bytes()));
        return out;
    }

    /** Reads {@code length:i32 | set}, where a length of 0 stands for none. */
    public static @Nullable EndorserSet readOptional(Reader in) {
        byte[] bytes = in.sized();
        return bytes.length == 0 ? null : read(new Reader(bytes));
    }

    public static Buffer writeOptional(@Nullable EndorserSet set, Buffer out) {
        return out.sized(set == null ? new byte[0] : set.write(new Buffer()).toArray());
    }

    /** Counts from 0 within a generation. */
    public int number() {
        return number;
    }

    public List<PublicKey> members() {
        return members;
    }

    public boolean sharesGenerationWith(EndorserSet other) {
        return Arrays.equals(topologyHash, other.topologyHash);
    }

    /** Whether more than half of the members are among {@code endorsers}. */
    public boolean hasMajorityIn(Set<PublicKey> endorsers) {
        return members.stream().distinct().filter(endorsers::contains).count() > members.size() / 2;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        if (!(other instanceof EndorserSet)) {
            return false;
        }
        var that = (EndorserSet) other;
        return sharesGenerationWith(that) && number == that.number && members.equals(that.members);
    }

    @Override
    public int hashCode() {
        return number;
    }
}
