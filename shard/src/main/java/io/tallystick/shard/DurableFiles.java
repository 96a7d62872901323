package io.tallystick.shard;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** File operations that have reached the disk when they return. */
public final class DurableFiles {
    private DurableFiles() {}

    /** Replaces a file in one step: a crash leaves the old contents or the new. Only its owner can read a secret. */
    public static void replace(Path path, byte[] contents, boolean secret) throws IOException {
        Path temporary = path.resolveSibling(path.getFileName() + ".new");
        Files.deleteIfExists(temporary);
        try (FileChannel file = create(temporary, secret)) {
            write(file, ByteBuffer.wrap(contents));
            file.force(true);
        }
        rename(temporary, path);
    }

    /** Renames in one step, over any file that is there. */
    public static void rename(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
        syncParent(to);
        if (!Objects.equals(from.getParent(), to.getParent())) {
            syncParent(from);
        }
    }

    /** Removes a file, or a directory and all in it, if it exists. Links are not followed. */
    public static void deleteTree(Path root) throws IOException {
        if (Files.exists(root, LinkOption.NOFOLLOW_LINKS)) {
            try (Stream<Path> files = Files.walk(root)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
            syncParent(root);
        }
    }

    public static FileChannel create(Path path, boolean secret) throws IOException {
        var options = Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        return FileChannel.open(path, options, permissions(path, secret ? "rw-------" : "rw-r--r--"));
    }

    /** Creates a directory that only its owner can enter, unless it exists. */
    public static void createDirectory(Path path) throws IOException {
        if (!Files.isDirectory(path)) {
            Files.createDirectory(path, permissions(path, "rwx------"));
            syncParent(path);
        }
    }

    /** Makes the creation, renaming or removal of {@code path} durable. */
    public static void syncParent(Path path) throws IOException {
        try (var directory =
                FileChannel.open(requireNonNull(path.toAbsolutePath().getParent()))) {
            directory.force(true);
        }
    }

    public static void write(FileChannel file, ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            file.write(bytes);
        }
    }

    private static FileAttribute<?>[] permissions(Path path, String permissions) {
        var attribute = PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions));
        boolean posix = path.getFileSystem().supportedFileAttributeViews().contains("posix");
        return posix ? new FileAttribute<?>[] {attribute} : new FileAttribute<?>[0];
    }
}
