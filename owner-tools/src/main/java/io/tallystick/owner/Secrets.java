package io.tallystick.owner;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.enclave.trust.EndorserFile;
import io.tallystick.enclave.trust.TrustDirectory;
import io.tallystick.node.home.Home;
import io.tallystick.node.home.SetupException;
import io.tallystick.node.lifecycle.Resources;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.cluster.Contact;
import io.tallystick.shard.DurableFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads and writes those files of a home that hold the cluster's secret or a client's key. */
public final class Secrets {
    private Secrets() {}

    /** Reads the secret of the home's generation: from the owner's files, or from the trust directory where those are kept elsewhere. */
    public static ClusterSecret readSecret(Home home) throws IOException {
        List<ClusterSecret> all = readAll(home);
        if (all.size() == 1 || !Files.exists(home.clusterFile())) {
            return all.get(0);
        }
        ClusterFile cluster = home.readClusterFile();
        requireNotReplaced(home, cluster);
        return find(all, cluster).orElse(all.get(0));
    }

    /** Stops a home that has been put back as it was, or whose restore did not finish, from going on under a secret that the owner has left. */
    public static void requireNotReplaced(Home home, ClusterFile cluster) throws IOException {
        if (Files.exists(home.ownerSecrets()) && Files.exists(home.ownerClusterFile())) {
            ClusterFile owners = Home.readClusterFile(home.ownerClusterFile());
            if (owners.supersedes(cluster) && owners.topology().hasOtherKeysThan(cluster.topology())) {
                throw new SetupException(home.clusterFile()
                        + " is from before the store got a new secret: the home is an old copy, or a restore"
                        + " was interrupted; run 'tally restore --new-secret' again");
            }
        }
    }

    /** The secret that is meant to be current, and then any that the store has had before or was about to be given. */
    public static List<ClusterSecret> readAll(Home home) throws IOException {
        Path file = Files.exists(home.ownerSecretFile()) ? home.ownerSecretFile() : home.secretFile();
        if (!Files.exists(file)) {
            throw new SetupException("there is no store in " + home.root()
                    + "; check --home, or copy the owner's files to " + home.owner());
        }
        var all = new ArrayList<ClusterSecret>();
        all.add(Home.parse(file, ClusterSecret::parse));
        // The owner's files may be a copy from before the last change. A secret counts only for files that have its
        // keys.
        if (Files.isReadable(home.secretFile()) && Files.mismatch(file, home.secretFile()) >= 0) {
            try {
                all.add(ClusterSecret.parse(new String(Files.readAllBytes(home.secretFile()), UTF_8)));
            } catch (MalformedException damaged) {
                // A restore replaces it.
            }
        }
        if (Files.isDirectory(home.ownerSecrets())) {
            try (Stream<Path> kept = Files.list(home.ownerSecrets())) {
                for (Path other :
                        kept.filter(path -> path.toString().endsWith(".secret")).toList()) {
                    all.add(Home.parse(other, ClusterSecret::parse));
                }
            }
        }
        return all;
    }

    public static Optional<ClusterSecret> find(List<ClusterSecret> secrets, ClusterFile cluster) {
        return secrets.stream().filter(secret -> secret.isOf(cluster)).findFirst();
    }

    /** Adds to the secrets that {@link #readAll} finds. A generation that needs one must not begin before it is here. */
    public static void keep(Home home, List<ClusterSecret> secrets) throws IOException {
        DurableFiles.createDirectory(home.ownerSecrets());
        for (ClusterSecret secret : secrets) {
            write(
                    home.ownerSecrets()
                            .resolve(secret.shardKey(0).publicKey().toString().substring(0, 16) + ".secret"),
                    secret.revealText());
        }
    }

    /** Reads the home's cluster file, which must belong with the secret. */
    public static ClusterFile readClusterFileOf(Home home, ClusterSecret secret) throws IOException {
        ClusterFile cluster = home.readClusterFile();
        if (!secret.recognizes(cluster)) {
            throw home.mixedClusters();
        }
        if (!secret.isOf(cluster)) {
            throw new SetupException(
                    home.owner() + " is a copy from before the store got a new secret; put the newest copy there");
        }
        return cluster;
    }

    /** Replaces a file durably, with a mode that lets only this user read it. */
    public static void write(Path file, String secret) throws IOException {
        DurableFiles.replace(file, secret.getBytes(UTF_8), true);
    }

    public static void writeTrust(Home home, ClusterSecret secret, byte[] endorserState) throws IOException {
        DurableFiles.createDirectory(home.trust());
        write(home.secretFile(), secret.revealText());
        DurableFiles.replace(home.counterFile(), EndorserFile.image(endorserState), true);
    }

    public static ClientConfig readClientConfig(Home home) throws IOException {
        return Home.parse(home.clientConfig(), ClientConfig::parse);
    }

    public static void writeClientConfig(Home home, ClientConfig config) throws IOException {
        write(home.clientConfig(), config.revealText());
    }

    /** Does nothing if the home has no {@code client.conf}. */
    public static void updateContact(Home home, Contact contact) throws IOException {
        if (Files.exists(home.clientConfig())) {
            ClientConfig config = readClientConfig(home);
            if (!config.contact().text().equals(contact.text())) {
                writeClientConfig(home, config.with(contact, config.cluster()));
            }
        }
    }

    /** Like {@link Home#lock}, for a command that uses or replaces the counter, and so also keeps a verifier's process out. */
    public static Closeable lockWithTrust(Home home) throws IOException {
        var locks = new Resources();
        try {
            locks.add(home.lock());
            if (Files.exists(home.trust().resolve("lock"))) {
                locks.add(TrustDirectory.lock(home.trust()));
            }
            return locks;
        } catch (IOException | RuntimeException e) {
            locks.closeAfter(e);
            throw e;
        }
    }
}
