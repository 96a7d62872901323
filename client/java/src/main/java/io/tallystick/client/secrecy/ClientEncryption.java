package io.tallystick.client.secrecy;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.cluster.HashSlots;
import io.tallystick.protocol.crypto.Hmac;
import io.tallystick.protocol.crypto.Keys;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import org.jspecify.annotations.Nullable;

/**
 * Converts a caller's keys and values to their stored form, and stored values back. Thread-safe.
 *
 * <pre>
 * stored := a value that does not start with the mark
 *         | mark:7 | 0:u8 | a value that does
 *         | mark:7 | 1:u8 | data key's number:i32 | nonce:24 | ciphertext | tag:16
 * </pre>
 *
 * The tag also covers the header and the key as stored. The mark lets a client without a data key tell that it needs one.
 */
public final class ClientEncryption {
    /** A stored value cannot be decoded. The message says why, and what to do. */
    public static final class UnreadableException extends RuntimeException {
        UnreadableException(String message) {
            super(message);
        }
    }

    public static final ClientEncryption NONE = new ClientEncryption();

    /** No text starts with these bytes, in any common encoding. */
    private static final byte[] MARK = {(byte) 0xf7, 0x1d, 'T', (byte) 0xc0, 'K', (byte) 0x8e, (byte) 0xdb};

    private static final int ESCAPED = 0;
    private static final int ENCRYPTED = 1;
    private static final int NUMBER_AT = MARK.length + 1;
    private static final int NONCE_AT = NUMBER_AT + Integer.BYTES;
    private static final int HEADER_BYTES = NONCE_AT + Xaes.NONCE_BYTES;
    private static final int HIDDEN_TAG_BYTES = 8;
    private static final int HIDDEN_KEY_BYTES = 24;
    private static final Pattern HIDDEN = Pattern.compile("(\\{[\\w-]{11}})?[\\w-]{32}");
    private static final long REFRESH_NANOS = TimeUnit.SECONDS.toNanos(10);

    private static final class Key {
        final int number;
        final ThreadLocal<Xaes> ciphers;

        Key(byte[] secret) {
            byte[] derived = Keys.derive(secret, new byte[0], "values");
            number = DataKeys.numberOf(secret);
            ciphers = ThreadLocal.withInitial(() -> {
                try {
                    return new Xaes(derived);
                } catch (GeneralSecurityException e) {
                    throw new IllegalStateException("every JDK has AES-GCM", e);
                }
            });
        }
    }

    private final @Nullable Path file;
    private final String id;
    private final @Nullable ThreadLocal<Hmac> hiding;
    private final SecureRandom random = new SecureRandom();

    /** The newest is last. */
    private volatile List<Key> keys = List.of();

    private volatile long refreshedAt = System.nanoTime();

    private ClientEncryption() {
        file = null;
        id = "";
        hiding = null;
    }

    /** {@code loaded} is the file's contents. The file is reread periodically, and when a value needs a new key. */
    public ClientEncryption(Path file, DataKeys loaded) {
        byte[] secret = loaded.hiding();
        this.file = file;
        this.id = loaded.id();
        this.hiding = secret == null ? null : ThreadLocal.withInitial(() -> new Hmac(secret));
        this.keys = loaded.keys().stream().map(Key::new).toList();
    }

    public boolean encrypts() {
        return file != null;
    }

    public boolean hidesKeys() {
        return hiding != null;
    }

    /** The key's stored form, which may be the argument itself. Keys that share a {@code {tag}} still share one. */
    public byte[] storedKey(byte[] key) {
        if (hiding == null) {
            return key;
        }
        Hmac mac = hiding.get();
        var stored = new StringBuilder();
        int close = HashSlots.tagEnd(key, 0, key.length);
        if (close >= 0) {
            int open = 0;
            while (key[open] != '{') {
                open++;
            }
            byte[] ofTag = mac.addI64(0).add(key, open + 1, close - open - 1).tag();
            stored.append('{').append(text(ofTag, HIDDEN_TAG_BYTES)).append('}');
        }
        stored.append(text(mac.addI64(1).add(key).tag(), HIDDEN_KEY_BYTES));
        return stored.toString().getBytes(US_ASCII);
    }

    private static String text(byte[] tag, int length) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(Arrays.copyOf(tag, length));
    }

    /** The value's stored form, which may be the argument itself. */
    public byte[] encode(byte[] storedKey, byte[] value) {
        if (!encrypts()) {
            return isMarked(value)
                    ? new Buffer().raw(MARK).u8(ESCAPED).raw(value).toArray()
                    : value;
        }
        if (System.nanoTime() - refreshedAt > REFRESH_NANOS) {
            refresh();
        }
        Key key = newest();
        byte[] stored = Arrays.copyOf(MARK, HEADER_BYTES + value.length + Xaes.TAG_BYTES);
        stored[MARK.length] = ENCRYPTED;
        Bytes.putI32(stored, NUMBER_AT, key.number);
        System.arraycopy(Keys.random(random, Xaes.NONCE_BYTES), 0, stored, NONCE_AT, Xaes.NONCE_BYTES);
        try {
            start(key, Cipher.ENCRYPT_MODE, storedKey, stored).doFinal(value, 0, value.length, stored, HEADER_BYTES);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("AES-GCM failed to encrypt", e);
        }
        return stored;
    }

    /**
     * Decodes a stored value, or throws an {@link UnreadableException}. An unencrypted value is returned as it is,
     * because the verifier vouches that a client wrote it.
     */
    public byte[] decode(byte[] storedKey, byte[] stored) {
        if (!isMarked(stored) || stored.length == MARK.length) {
            return stored;
        }
        if (stored[MARK.length] == ESCAPED) {
            return Arrays.copyOfRange(stored, NUMBER_AT, stored.length);
        }
        if (stored[MARK.length] != ENCRYPTED || stored.length < HEADER_BYTES + Xaes.TAG_BYTES) {
            throw new UnreadableException("the value is in a form that this release does not know; upgrade the client");
        }
        try {
            return start(find(Bytes.i32(stored, NUMBER_AT)), Cipher.DECRYPT_MODE, storedKey, stored)
                    .doFinal(stored, HEADER_BYTES, stored.length - HEADER_BYTES);
        } catch (GeneralSecurityException e) {
            throw new UnreadableException(
                    "the value does not decrypt: a client without the data key wrote it, or copied it from another key; write it again");
        }
    }

    /** Whether the value is not under the newest data key. A key that this client could not name is never outdated. */
    public boolean isOutdated(byte[] storedKey, byte[] stored) {
        if (hiding != null && !HIDDEN.matcher(new String(storedKey, US_ASCII)).matches()) {
            return false;
        }
        return !isEncrypted(stored) || Bytes.i32(stored, NUMBER_AT) != newest().number;
    }

    /** Whether {@link #decode} takes a stored value for ciphertext, and so checks its tag. */
    public static boolean isEncrypted(byte[] stored) {
        return isMarked(stored) && stored.length >= HEADER_BYTES && stored[MARK.length] == ENCRYPTED;
    }

    /** Rereads the file to pick up a rotation. If the file cannot be read just now, the loaded keys stay in use. */
    public void refresh() {
        refreshedAt = System.nanoTime();
        try {
            reload(requireNonNull(file));
        } catch (UnreadableException beingReplaced) {
            // The next value under an unknown key reports it.
        }
    }

    private static Cipher start(Key key, int mode, byte[] storedKey, byte[] stored) throws GeneralSecurityException {
        Cipher cipher = key.ciphers.get().start(mode, stored, NONCE_AT);
        cipher.updateAAD(stored, 0, NONCE_AT);
        cipher.updateAAD(storedKey);
        return cipher;
    }

    /** Whether {@link #decode} does more with a stored value than return it. */
    public static boolean isMarked(byte[] value) {
        return value.length >= MARK.length && Arrays.equals(value, 0, MARK.length, MARK, 0, MARK.length);
    }

    private Key newest() {
        List<Key> known = keys;
        return known.get(known.size() - 1);
    }

    private Key find(int number) {
        if (file == null) {
            throw new UnreadableException(
                    "the value is encrypted, and this client has no data key; name the file with 'tally data-key use FILE'");
        }
        Key key = known(number);
        if (key == null) {
            reload(file);
            key = known(number);
        }
        if (key == null) {
            throw new UnreadableException("the value is encrypted under a data key that " + file
                    + " does not have; add the key lines of the writer's file to it");
        }
        return key;
    }

    private @Nullable Key known(int number) {
        for (Key key : keys) {
            if (key.number == number) {
                return key;
            }
        }
        return null;
    }

    private synchronized void reload(Path from) {
        try {
            DataKeys loaded = DataKeys.read(from);
            if (loaded.id().equals(id)) {
                keys = loaded.keys().stream().map(Key::new).toList();
            }
        } catch (IOException e) {
            throw new UnreadableException(String.valueOf(e.getMessage()));
        }
    }
}
