package io.tallystick.tests.support;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** Edits a file of checksummed blocks as someone who means to tamper would, mending the checksums. */
public final class BlockFiles {
    private static final int HEADER_BYTES = 16;

    private BlockFiles() {}

    public static List<byte[]> split(byte[] file) {
        var blocks = new ArrayList<byte[]>();
        for (int at = HEADER_BYTES; at < file.length; at += 8 + Bytes.i32(file, at)) {
            blocks.add(Arrays.copyOfRange(file, at + 8, at + 8 + Bytes.i32(file, at)));
        }
        return blocks;
    }

    /** A file with the header of {@code like}, and these blocks. */
    public static byte[] join(byte[] like, List<byte[]> blocks) {
        var out = new Buffer().raw(like, 0, HEADER_BYTES);
        for (byte[] block : blocks) {
            var crc = new CRC32C();
            crc.update(new Buffer().sized(block).toArray());
            out.i32(block.length).i32((int) crc.getValue()).raw(block);
        }
        return out.toArray();
    }

    /** Every file that differs from this one in one byte of one block. */
    public static Stream<byte[]> withEachByteChanged(byte[] file) {
        return IntStream.range(0, split(file).size()).boxed().flatMap(block -> withEachByteChanged(file, block));
    }

    private static Stream<byte[]> withEachByteChanged(byte[] file, int block) {
        return IntStream.range(0, split(file).get(block).length).mapToObj(at -> {
            List<byte[]> blocks = split(file);
            blocks.get(block)[at] ^= 0x41;
            return join(file, blocks);
        });
    }
}
