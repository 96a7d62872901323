package io.tallystick.node.home;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A lock on a file, which the operating system releases if the process dies. */
public final class ExclusiveLock implements Closeable {
    /** POSIX drops a process's lock when it closes any handle on the file, so no second handle may be opened. */
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private final Path path;
    private @Nullable FileChannel file;

    private ExclusiveLock(Path path) {
        this.path = path;
    }

    /** Throws a {@link SetupException} with {@code refusal} if the lock is taken. */
    public static ExclusiveLock take(Path path, String refusal) throws IOException {
        var lock = new ExclusiveLock(
                requireNonNull(path.toAbsolutePath().getParent()).toRealPath().resolve(path.getFileName()));
        if (!HELD.add(lock.path)) {
            throw new SetupException(refusal);
        }
        try {
            lock.file = FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (lock.file.tryLock() == null) {
                throw new SetupException(refusal);
            }
            return lock;
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    @Override
    public void close() throws IOException {
        try {
            if (file != null) {
                file.close();
            }
        } finally {
            HELD.remove(path);
        }
    }
}
