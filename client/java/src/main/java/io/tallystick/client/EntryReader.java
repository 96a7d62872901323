package io.tallystick.client;

import io.tallystick.client.secrecy.ClientEncryption;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.past.Row;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;

/**
 * Makes entries of the versions and values in a result.
 *
 * @param opener turns a key and value, as stored, into the entry's value
 * @param provisional whether a caller may be given the entries before they are final
 */
record EntryReader(ClientEncryption encryption, BinaryOperator<byte[]> opener, boolean provisional) {
    EntryReader(ClientEncryption encryption, Mode mode) {
        this(encryption, encryption::decode, mode == Mode.DEFERRED);
    }

    Entry read(byte[] key, byte[] storedKey, Reader payload) {
        return read(key, storedKey, Version.read(payload), payload.sized());
    }

    Entry read(byte[] key, Row row) {
        return read(key, row.key, Version.of(row.version), row.value);
    }

    private Entry read(byte[] key, byte[] storedKey, Version version, byte[] stored) {
        byte[] value = opener.apply(storedKey, stored);
        return new Entry(key, value, version, provisional ? new Entry.Stored(storedKey, stored) : null);
    }

    /**
     * Whether the entry is unencrypted although the client has a data key, and so must be final before a caller gets
     * it. A host cannot forge an encrypted value, but it can show any plaintext, and could test guesses at a secret by
     * watching what the program then does.
     */
    boolean isProvisionalPlaintext(Entry entry) {
        Entry.Stored stored = entry.provisional();
        return stored != null && encryption.encrypts() && !ClientEncryption.isEncrypted(stored.value());
    }

    /** Decodes values that are final already. */
    static <T> T decoding(Supplier<T> decode) {
        try {
            return decode.get();
        } catch (ClientEncryption.UnreadableException e) {
            throw new DataKeyException(String.valueOf(e.getMessage()));
        }
    }
}
