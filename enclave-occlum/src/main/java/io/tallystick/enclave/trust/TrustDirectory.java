package io.tallystick.enclave.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.enclave.side.TrustedSide;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.cluster.Placement;
import io.tallystick.protocol.enclave.Charter;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.SecureRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A {@link TrustedSide} from its files: {@code secret} and {@code counter}, or for an endorser without a disk only
 * {@code charter}. It holds a lock meanwhile, since two endorsers on one state would be one key with two memories.
 */
public final class TrustDirectory implements Closeable {
    /** One of the directory's files is missing or cannot be read. */
    public static final class UnusableFileException extends IOException {
        public final transient Path file;

        private UnusableFileException(Path file, String message, Exception cause) {
            super(file + message, cause);
            this.file = file;
        }
    }

    /** A process that was started by a server which has died ends within this time. */
    private static final int LOCK_ATTEMPTS = 50;

    private static final long LOCK_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Closeable lock;
    private final TrustedSide side;
    private @Nullable EndorserFile counter;

    /** Each {@link IOException} names the file and the remedy. */
    public TrustDirectory(Path directory, Placement placement) throws IOException {
        this(directory, placement, lock(directory));
    }

    /** For a caller that keeps other processes from the directory itself. Closing this closes {@code lock}. */
    public TrustDirectory(Path directory, Placement placement, Closeable lock) throws IOException {
        this.lock = lock;
        long heapBytes = Runtime.getRuntime().maxMemory();
        Path file = directory.resolve("charter");
        try {
            if (Files.exists(file)) {
                side = TrustedSide.diskless(heapBytes, new SecureRandom(), Charter.parse(Files.readAllBytes(file)));
            } else {
                file = directory.resolve("secret");
                ClusterSecret secret = ClusterSecret.parse(new String(Files.readAllBytes(file), UTF_8));
                file = directory.resolve("counter");
                counter = new EndorserFile(file);
                side = TrustedSide.durable(placement, heapBytes, new SecureRandom(), secret, counter.state(), counter);
            }
        } catch (IOException | MalformedException e) {
            lock.close();
            String problem =
                    e instanceof NoSuchFileException ? " is missing" : " cannot be used (" + e.getMessage() + ")";
            throw new UnusableFileException(
                    file,
                    problem + "; put the true file back, or have the owner restore the store or replace the node",
                    e);
        }
    }

    /** Keeps any other process from the directory until the result is closed. */
    public static FileChannel lock(Path directory) throws IOException {
        if (!Files.isDirectory(directory) || !Files.isWritable(directory)) {
            throw new IOException(
                    directory
                            + " is not a trust directory that this user can write in; check the path, or give --verifier if the verifier runs elsewhere");
        }
        FileChannel file =
                FileChannel.open(directory.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        for (int attempt = 1; file.tryLock() == null; attempt++) {
            if (attempt == LOCK_ATTEMPTS) {
                file.close();
                throw new IOException("a verifier's process is running on " + directory + "; stop it first");
            }
            LockSupport.parkNanos(LOCK_PAUSE_NANOS);
        }
        return file;
    }

    public TrustedSide side() {
        return side;
    }

    @Override
    public void close() throws IOException {
        try (lock) {
            if (counter != null) {
                counter.close();
            }
        }
    }
}
