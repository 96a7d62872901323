package io.tallystick.recovery.file;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.NewerFormatException;
import java.util.zip.CRC32C;

/**
 * A file of checksummed blocks. The checksums tell a torn write from a whole one and nothing more: anyone can compute
 * them, and it is the verifier's tags that catch tampering.
 *
 * <pre>
 * file  := magic:8 | format:i32 | CRC-32C of those:i32 | block*
 * block := length:i32 | CRC-32C of the length and payload:i32 | payload
 * </pre>
 */
public record BlockFormat(String name, String magic, int version, int largestBlock) {
    public static final int HEADER_BYTES = 16;
    public static final int BLOCK_HEADER_BYTES = 8;

    public byte[] header() {
        var out = new Buffer().raw(magic.getBytes(US_ASCII)).i32(version);
        return out.i32(headerChecksum(out.array())).toArray();
    }

    /** Whether these bytes are a whole header of this format or an earlier one. Throws if they are a whole header of a later one. */
    public boolean isHeader(byte[] bytes) {
        if (bytes.length < HEADER_BYTES
                || !new String(bytes, 0, magic.length(), US_ASCII).equals(magic)
                || Bytes.i32(bytes, HEADER_BYTES - Integer.BYTES) != headerChecksum(bytes)) {
            return false;
        }
        int found = Bytes.i32(bytes, magic.length());
        if (found > version) {
            throw new NewerFormatException(name, found, version);
        }
        return found >= 1;
    }

    /** Appends one block whose payload is the parts, end to end. */
    public static void appendBlock(Buffer out, byte[]... parts) {
        int at = out.reserve(BLOCK_HEADER_BYTES);
        for (byte[] part : parts) {
            out.raw(part);
        }
        int length = out.size() - at - BLOCK_HEADER_BYTES;
        Bytes.putI32(out.array(), at, length);
        Bytes.putI32(out.array(), at + Integer.BYTES, blockChecksum(out.array(), at + BLOCK_HEADER_BYTES, length));
    }

    public static int blockChecksum(byte[] payload, int at, int length) {
        var crc = new CRC32C();
        crc.update(new Buffer(Integer.BYTES).i32(length).array(), 0, Integer.BYTES);
        crc.update(payload, at, length);
        return (int) crc.getValue();
    }

    private static int headerChecksum(byte[] header) {
        var crc = new CRC32C();
        crc.update(header, 0, HEADER_BYTES - Integer.BYTES);
        return (int) crc.getValue();
    }
}
