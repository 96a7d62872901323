package io.tallystick.client;

import io.tallystick.protocol.Era;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.request.EntryDigest;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Names the write that last set a key. No version is ever used for two requests on a shard, even after a crash.
 *
 * <p>A version that was read in {@link Mode#DEFERRED deferred} mode also carries a hash of the value that came with it,
 * for {@link Transaction#ifVersion} to compare. That plays no part in {@link #equals}, and {@link #toString} leaves it
 * out, so turn a version into text only once its read is final.
 */
public final class Version {
    /** The key that a provisional read asked for, and the {@link EntryDigest} of what it was shown. */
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

    /** The inverse of {@link #toString}. */
    public static Version parse(String text) {
        String[] parts = text.split("\\.", -1);
        if (parts.length != 3) {
            throw new IllegalArgumentException("a version is three numbers, such as 1.4.2051");
        }
        return new Version(
                Era.of(Integer.parseInt(parts[0]), Integer.parseUnsignedInt(parts[1])), Long.parseLong(parts[2]), null);
    }

    /** This version, as it was shown for that key in an entry with that digest. */
    Version shownFor(byte[] key, byte[] digest) {
        return new Version(era, sequence, new ProvisionalRead(key, digest));
    }

    /** The digest of this key's entry, if the version came from a provisional read of it. Other keys may share a version. */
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
