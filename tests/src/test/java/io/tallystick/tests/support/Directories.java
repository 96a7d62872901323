package io.tallystick.tests.support;

import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.crypto.Sha256;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Whole directory trees, as an operator with cp and rm would handle them. */
public final class Directories {
    private Directories() {}

    public static void delete(Path root) throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }

    /** Makes {@code to} a copy of {@code from}, whatever it held before. */
    public static void copy(Path from, Path to) throws IOException {
        if (Files.exists(to)) {
            delete(to);
        }
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.toList()) {
                Files.copy(file, to.resolve(from.relativize(file).toString()));
            }
        }
    }

    /** Each file's name and hash. */
    public static Map<Path, String> contents(Path root) throws IOException {
        var contents = new TreeMap<Path, String>();
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                contents.put(file, Bytes.hex(Sha256.of(Files.readAllBytes(file))));
            }
        }
        return contents;
    }
}
