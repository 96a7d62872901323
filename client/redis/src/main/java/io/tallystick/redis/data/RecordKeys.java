package io.tallystick.redis.data;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tallystick.client.Range;
import io.tallystick.redis.wire.ErrorReply;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.UUID;
import java.util.zip.CRC32C;

/**
 * Maps Redis keys to the keys of the store's records. Keys are strings, with one character for each byte.
 *
 * <pre>
 * redis:k{TAG}CRC key        the key's {@link Value}
 * redis:x{TAG}CRC key        a note of when the key expires, for the {@link Sweeper}
 * redis:dN{TAG}CRC key       the same two, for database N from 1 to f
 * redis:eN{TAG}CRC key
 * redis:h{TAG}ID             an {@link OwnerNote} of which key owns the parts of a {@link Container}
 * redis:o{TAG}ID
 * redis:f{TAG}ID CRC field   a part: a field of a large hash
 * redis:f{TAG}ID NUMBER      a part: a node of a tree
 * </pre>
 *
 * TAG is a hash of the key's own tag, or else of the key, so all of a key's records are on one shard, unless a large container has been renamed. CRC sorts the
 * names by a number. SCAN and HSCAN return that number as their cursor, so a cursor needs no state in the gateway.
 */
public final class RecordKeys {
    /** The store's limit on a key, less space for the prefix. */
    public static final int NAME_BYTES = 4000;

    public static final Space KEYS = new Space("redis:k", true);

    public static final Space EXPIRIES = new Space("redis:x", true);
    public static final int DATABASES = 16;
    static final String LATER_EXPIRIES = "redis:e";

    private static final String LATER_KEYS = "redis:d";
    private static final String FIELDS = "redis:f";
    private static final HexFormat HEX = HexFormat.of();
    private static final int TAG_LENGTH = "{0000}".length();
    private static final int CRC_LENGTH = 8;

    private RecordKeys() {}

    /** The records under one prefix, sorted by position: the number that a name's TAG and CRC make. */
    public record Space(String prefix, boolean tagged) {
        public String key(String name) {
            return text(keyBytes(name));
        }

        public byte[] keyBytes(String name) {
            byte[] own = bytes(name);
            long crc = crc(own);
            byte[] key = at(tagged ? (long) tag(name, crc) << Integer.SIZE | crc : crc, own.length);
            System.arraycopy(own, 0, key, nameAt(), own.length);
            return key;
        }

        public String name(String key) {
            return key.substring(Math.min(key.length(), nameAt()));
        }

        long position(String key) {
            String digits = key.substring(prefix.length(), nameAt());
            return HexFormat.fromHexDigitsToLong(digits.replace("{", "").replace("}", ""));
        }

        /** The keys at or after a position. */
        Range from(long position) {
            Range all = Range.prefix(bytes(prefix));
            boolean beyond = position >>> (tagged ? Short.SIZE + Integer.SIZE : Integer.SIZE) != 0;
            return all.from(beyond ? bytes(prefix + '~') : at(position, 0));
        }

        private int nameAt() {
            return prefix.length() + (tagged ? TAG_LENGTH : 0) + CRC_LENGTH;
        }

        /** The first key at a position, with room after it for a name. */
        private byte[] at(long position, int nameLength) {
            byte[] key = Arrays.copyOf(bytes(prefix), nameAt() + nameLength);
            if (tagged) {
                key[prefix.length()] = '{';
                putHex(key, prefix.length() + 1, TAG_LENGTH - 2, position >> Integer.SIZE);
                key[prefix.length() + TAG_LENGTH - 1] = '}';
            }
            putHex(key, nameAt() - CRC_LENGTH, CRC_LENGTH, position);
            return key;
        }

        private static void putHex(byte[] key, int at, int digits, long number) {
            for (int i = 0; i < digits; i++) {
                key[at + digits - 1 - i] = (byte) HEX.toLowHexDigit((int) (number >> (4 * i)));
            }
        }
    }

    public static Space keys(int database) {
        return database == 0 ? KEYS : new Space(LATER_KEYS + HEX.toLowHexDigit(database), true);
    }

    public static Space expiries(int database) {
        return database == 0 ? EXPIRIES : new Space(LATER_EXPIRIES + HEX.toLowHexDigit(database), true);
    }

    /** The record of the key that an expiry note is about. */
    static byte[] keyOfExpiry(String note) {
        int database =
                note.startsWith(LATER_EXPIRIES) ? HexFormat.fromHexDigit(note.charAt(LATER_EXPIRIES.length())) : 0;
        return keys(database).keyBytes(expiries(database).name(note));
    }

    /** An id for a container's parts. It is never reused, so parts whose key is gone can never become reachable again. */
    static String newPartsId(String key) {
        String unique = UUID.randomUUID().toString().replace("-", "");
        return '{' + HEX.toHexDigits((short) tag(key, crc(bytes(key)))) + '}' + unique;
    }

    static Space fields(String id) {
        return new Space(FIELDS + id, false);
    }

    static String node(String id, long number) {
        return FIELDS + id + HEX.toHexDigits(number);
    }

    public static byte[] bytes(String text) {
        return text.getBytes(ISO_8859_1);
    }

    public static String text(byte[] bytes) {
        return new String(bytes, ISO_8859_1);
    }

    public static void requireName(String name) {
        if (name.length() > NAME_BYTES) {
            throw new ErrorReply("ERR a key or field may take at most " + NAME_BYTES + " bytes; shorten it");
        }
    }

    private static int tag(String key, long ownCrc) {
        int open = key.indexOf('{');
        int close = open < 0 ? -1 : key.indexOf('}', open);
        return (int) (close > open + 1 ? crc(bytes(key.substring(open + 1, close))) : ownCrc) & 0xffff;
    }

    static long crc(byte[] text) {
        var crc = new CRC32C();
        crc.update(text);
        return crc.getValue();
    }
}
