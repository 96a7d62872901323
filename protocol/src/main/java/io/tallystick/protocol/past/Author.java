package io.tallystick.protocol.past;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.crypto.PublicKey;
import java.util.Arrays;

/**
 * Who made a write. A name can be given to another client after a revocation, so the start of the client's key goes with it.
 *
 * <pre>
 * name's length:u8 | name | start of the client's key:8 | id's length:u8 | id of a two-phase commit
 * </pre>
 */
public final class Author {
    public static final int FINGERPRINT_BYTES = 8;

    public final String client;
    public final byte[] fingerprint;

    /** No bytes unless the write was part of a two-phase commit. */
    public final byte[] transaction;

    public Author(String client, byte[] fingerprint, byte[] transaction) {
        this.client = client;
        this.fingerprint = fingerprint;
        this.transaction = transaction;
    }

    public static Author of(String client, PublicKey key, byte[] transaction) {
        return new Author(client, Arrays.copyOf(key.bytes(), FINGERPRINT_BYTES), transaction);
    }

    public static Author read(Reader in) {
        return new Author(new String(in.raw(in.u8()), UTF_8), in.raw(FINGERPRINT_BYTES), in.raw(in.u8()));
    }

    public Buffer write(Buffer out) {
        byte[] name = client.getBytes(UTF_8);
        return out.u8(name.length)
                .raw(name)
                .raw(fingerprint)
                .u8(transaction.length)
                .raw(transaction);
    }
}
