package io.tallystick.cli.demo;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tallystick.shard.DurableFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** What the demo's operator does to a stopped server's files. */
final class DemoTampering {
    private static final int FILE_HEADER_BYTES = 16;
    private static final int BLOCK_HEADER_BYTES = 8;

    private DemoTampering() {}

    static void copy(Path from, Path to) throws IOException {
        DurableFiles.deleteTree(to);
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.toList()) {
                Files.copy(file, to.resolve(from.relativize(file)));
            }
        }
    }

    /** Replaces text in a shard's checkpoint, so that only the verifier can tell. Returns the file's name. */
    static String edit(Path shard, String text, String replacement) throws IOException {
        Path checkpoint;
        try (Stream<Path> files = Files.list(shard)) {
            checkpoint = files.filter(file -> file.getFileName().toString().startsWith("checkpoint-"))
                    .max(Comparator.naturalOrder())
                    .orElseThrow();
        }
        byte[] bytes = Files.readString(checkpoint, ISO_8859_1)
                .replace(text, replacement)
                .getBytes(ISO_8859_1);
        ByteBuffer blocks = ByteBuffer.wrap(bytes);
        for (int at = FILE_HEADER_BYTES; at < bytes.length; at += BLOCK_HEADER_BYTES + blocks.getInt(at)) {
            var checksum = new CRC32C();
            checksum.update(bytes, at, Integer.BYTES);
            checksum.update(bytes, at + BLOCK_HEADER_BYTES, blocks.getInt(at));
            blocks.putInt(at + Integer.BYTES, (int) checksum.getValue());
        }
        return Files.write(checkpoint, bytes).getFileName().toString();
    }
}
