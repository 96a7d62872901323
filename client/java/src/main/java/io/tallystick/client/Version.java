package io.tallystick.client;

import io.tallystick.protocol.Era;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.request.EntryDigest;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Identifies the write that last set a key. A shard never gives two requests the same version, even after a crash.
 * Versions have no order, and all the keys that one transaction writes get the same one.
 *
 * <p>A version that was read in {@link Mode#DEFERRED deferred} mode also carries a hash of the value that was read,
 * which {@link Transaction#ifVersion} compares. {@link #equals} ignores the hash and {@link #toString} omits it, so
 * convert a version to text only after its read is final.
 */
public final class Version {
    /** The key that a provisional read asked for, and the {@link EntryDigest} of the entry that it returned. */
    private record ProvisionalRead(byte[] key, byte[] digest) {}

    private final long era;
    private final long sequence;
    private final @Nullable ProvisionalRead shown;

    private Version(long era, long sequence, @Nullable ProvisionalRead shown) {
        this.era = era;
        this.sequence = sequence;
        this.shown = shown;
    }

    static Version read(Reader in) {
        return new Version(in.i64(), in.i64(), null);
    }

    static Version of(Position version) {
        return new Version(version.era(), version.lsn(), null);
    }

    /** The inverse of {@link #toString}. */
    public static Version parse(String text) {
        String[] parts = text.split("\\.", -1);
        if (parts.length != 3) {
            throw new IllegalArgumentException("a version is three numbers, such as 1.4.2051");
        }
        return new Version(
                Era.of(Integer.parseInt(parts[0]), Integer.parseUnsignedInt(parts[1])), Long.parseLong(parts[2]), null);
    }

    /** A copy that remembers the key and the entry's digest from a provisional read. */
    Version shownFor(byte[] key, byte[] digest) {
        return new Version(era, sequence, new ProvisionalRead(key, digest));
    }

    /** The entry's digest, if the version came from a provisional read of this key. Keys can share a version. */
    Optional<byte[]> digestFor(byte[] key) {
        return Optional.ofNullable(shown)
                .filter(read -> Arrays.equals(read.key, key))
                .map(ProvisionalRead::digest);
    }

    byte[] bytes() {
        return new Buffer(Cell.VERSION_BYTES).i64(era).i64(sequence).toArray();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Version that && era == that.era && sequence == that.sequence;
    }

    @Override
    public int hashCode() {
        return Objects.hash(era, sequence);
    }

    @Override
    public String toString() {
        return Era.toString(era) + "." + sequence;
    }
}
