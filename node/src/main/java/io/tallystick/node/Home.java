package io.tallystick.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.protocol.bytes.Lines;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.NewerFormatException;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.recovery.DurableFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.function.Function;

/**
 * The files of a store on one machine. {@code data/} is the untrusted host's, {@code trust/} is the verifiers' and the
 * endorser's, and {@code owner/} is the owner's.
 */
public record Home(Path root) {
    public Path data() {
        return root.resolve("data");
    }

    public Path shard(int number) {
        return data().resolve("shard-" + number);
    }

    public Path trust() {
        return root.resolve("trust");
    }

    public Path secretFile() {
        return trust().resolve("secret");
    }

    public Path counterFile() {
        return trust().resolve("counter");
    }

    public Path owner() {
        return root.resolve("owner");
    }

    public Path ownerKeyFile() {
        return owner().resolve("key");
    }

    /** The owner's own copy of the secret, without which no backup could be restored once the machine is lost. */
    public Path ownerSecretFile() {
        return owner().resolve("secret");
    }

    /** The file that the owner signed last. */
    public Path ownerClusterFile() {
        return owner().resolve("cluster.conf");
    }

    public Path clusterFile() {
        return root.resolve("cluster.conf");
    }

    public Path clientConfig() {
        return root.resolve("client.conf");
    }

    public ClusterFile readClusterFile() throws IOException {
        return readClusterFile(clusterFile());
    }

    static ClusterFile readClusterFile(Path path) throws IOException {
        return parse(path, text -> ClusterFile.parse(new Lines(text)));
    }

    public ClusterSecret readSecret() throws IOException {
        return parse(secretFile(), ClusterSecret::parse);
    }

    /** The secret from the owner's files, or from the trust directory where those are kept elsewhere. */
    ClusterSecret readAnySecret() throws IOException {
        if (!Files.exists(ownerSecretFile()) && !Files.exists(secretFile())) {
            throw new SetupException(
                    "there is no store in " + root + "; check --home, or copy the owner's files to " + owner());
        }
        return parse(Files.exists(ownerSecretFile()) ? ownerSecretFile() : secretFile(), ClusterSecret::parse);
    }

    /** Left in a home until its creation has ended. */
    Path unfinishedMarker() {
        return root.resolve("tallystick-unfinished");
    }

    public ClientConfig readClientConfig() throws IOException {
        return parse(clientConfig(), ClientConfig::parse);
    }

    public void writeClientConfig(ClientConfig config) throws IOException {
        DurableFiles.replace(clientConfig(), config.revealText().getBytes(UTF_8), true);
    }

    /** Keeps other servers out until the result is closed, or this process ends. */
    public Closeable lock() throws IOException {
        Files.createDirectories(root);
        return ExclusiveLock.take(
                root.resolve("lock"),
                "another server is already running on " + root + "; stop it, or use another --home");
    }

    static <T> T parse(Path path, Function<String, T> parser) throws IOException {
        try {
            return parser.apply(new String(Files.readAllBytes(path), UTF_8));
        } catch (NoSuchFileException | MalformedException e) {
            throw unusable(path, e);
        }
    }

    static SetupException unusable(Path path, Exception cause) {
        if (cause instanceof NewerFormatException) {
            return new SetupException(path + ": " + cause.getMessage(), cause);
        }
        String problem =
                cause instanceof NoSuchFileException ? " is missing" : " is damaged (" + cause.getMessage() + ")";
        return new SetupException(path + problem + "; put the true file back, or check --home", cause);
    }
}
