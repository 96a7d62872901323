package io.tallystick.protocol.request;

import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cluster.ClientEntry;
import io.tallystick.protocol.commit.Id;
import io.tallystick.protocol.commit.Voucher;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.protocol.past.Author;
import java.util.Arrays;

/**
 * A part that a shard has voted for, and holds until the decider's voucher comes. A checkpoint stores it in this form.
 *
 * <pre>
 * id:32 | client's key:32 | decider:u16 | version:16 | time:i64 | client's name:text | operations
 * </pre>
 */
public final class PreparedPart {
    public final Id id;
    public final int decider;

    /** The whole part, with its operations from {@link #at} on. Nothing may change these bytes. */
    public final byte[] bytes;

    public final int at;

    final PublicKey client;
    final Position version;
    final long time;

    /** The client may have been revoked by the time that its writes are made. */
    final Author author;

    public PreparedPart(byte[] bytes) {
        var in = new Reader(bytes);
        this.id = Id.read(in);
        this.client = new PublicKey(in.raw(PublicKey.BYTES));
        this.decider = in.u16();
        this.version = Position.read(in);
        this.time = in.i64();
        this.author = Author.of(in.text(), client, id.bytes());
        this.at = in.position();
        this.bytes = bytes;
    }

    static PreparedPart of(
            Id id, ClientEntry client, int decider, Position version, long time, byte[] source, int at, int length) {
        Buffer header = version.write(
                        new Buffer().raw(id.bytes()).raw(client.key().bytes()).u16(decider))
                .i64(time)
                .text(client.name());
        byte[] bytes = Arrays.copyOf(header.toArray(), header.size() + length);
        System.arraycopy(source, at, bytes, header.size(), length);
        return new PreparedPart(bytes);
    }

    /** The size of the operations. */
    public int length() {
        return bytes.length - at;
    }

    Voucher vote(int shard) {
        return Voucher.vote(
                shard, decider, id, new Request().over(bytes, at, length()).skipToWrites(), version, time);
    }
}
