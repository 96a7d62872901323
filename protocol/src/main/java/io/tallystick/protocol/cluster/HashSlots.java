package io.tallystick.protocol.cluster;

/** Maps keys to hash slots as Redis Cluster does: CRC-16/XMODEM of the key, or of its {@code {tag}}. */
public final class HashSlots {
    public static final int COUNT = 16_384;

    private static final char[] CRC = new char[256];

    static {
        for (int value = 0; value < CRC.length; value++) {
            int crc = value << 8;
            for (int bit = 0; bit < Byte.SIZE; bit++) {
                crc = (crc & 0x8000) == 0 ? crc << 1 : crc << 1 ^ 0x1021;
            }
            CRC[value] = (char) crc;
        }
    }

    private HashSlots() {}

    public static int of(byte[] key, int from, int length) {
        int start = from;
        int end = from + length;
        int close = tagEnd(key, from, length);
        if (close >= 0) {
            start = find(key, '{', from, end) + 1;
            end = close;
        }
        int crc = 0;
        for (int i = start; i < end; i++) {
            crc = (crc << 8 ^ CRC[(crc >> 8 ^ key[i]) & 0xff]) & 0xffff;
        }
        return crc % COUNT;
    }

    /** The offset of the brace that closes the key's tag, or -1 if it has none. An empty tag is none. */
    public static int tagEnd(byte[] key, int from, int length) {
        int end = from + length;
        int open = find(key, '{', from, end);
        int close = find(key, '}', open + 1, end);
        return close < end && close > open + 1 ? close : -1;
    }

    private static int find(byte[] key, char wanted, int from, int end) {
        int at = from;
        while (at < end && key[at] != wanted) {
            at++;
        }
        return at;
    }
}
