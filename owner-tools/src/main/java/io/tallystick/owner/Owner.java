package io.tallystick.owner;

import io.tallystick.node.home.ExclusiveLock;
import io.tallystick.node.home.Home;
import io.tallystick.node.home.HomeCreation;
import io.tallystick.node.home.SetupException;
import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Lines;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.ClientEntry;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.cluster.Contact;
import io.tallystick.protocol.cluster.EnclavePolicy;
import io.tallystick.protocol.cluster.Grant;
import io.tallystick.protocol.cluster.Keep;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.counter.EndorserSet;
import io.tallystick.protocol.counter.Succession;
import io.tallystick.protocol.crypto.Keys;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.protocol.crypto.Purpose;
import io.tallystick.protocol.crypto.SigningKey;
import io.tallystick.protocol.enclave.Challenge;
import io.tallystick.protocol.enclave.Charter;
import io.tallystick.protocol.verifier.Genesis;
import io.tallystick.shard.DurableFiles;
import io.tallystick.shard.engine.Origin;
import java.io.Closeable;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;

/** The owner's key, and what is done with it. A running server never reads it. */
public final class Owner {
    private static final String FORMAT = "tallystick-owner";
    private static final int FORMAT_VERSION = 1;

    private final Home home;
    private final SigningKey key;

    private Owner(Home home, SigningKey key) {
        this.home = home;
        this.key = key;
    }

    /** Begins a new store in the home, which stays marked as unfinished until {@link HomeCreation#finish}. */
    public static Owner create(Home home) throws IOException {
        new HomeCreation(home).markUnfinished();
        SigningKey key = SigningKey.generate(new SecureRandom());
        String text = FORMAT + " " + FORMAT_VERSION + "\nkey " + Bytes.hex(key.revealSeed()) + "\n";
        DurableFiles.createDirectory(home.owner());
        Secrets.write(home.ownerKeyFile(), text);
        return new Owner(home, key);
    }

    public static Owner read(Home home) throws IOException {
        return new Owner(home, Home.parse(home.ownerKeyFile(), text -> {
            var lines = new Lines(text);
            lines.header(FORMAT, FORMAT_VERSION);
            return new SigningKey(lines.hex(lines.take("key"), Keys.BYTES));
        }));
    }

    /** A client that may write every key. */
    public static ClientEntry administrator(String name, SigningKey key) {
        return new ClientEntry(name, key.publicKey(), List.of(new Grant(true, new byte[0])));
    }

    /** The same client, which may also prune every kept prefix. */
    public static ClientEntry withGrantToPrune(ClientEntry client) {
        var grants = new ArrayList<>(client.grants());
        grants.removeIf(Grant::prunes);
        grants.add(Grant.toPrune(new byte[0]));
        return new ClientEntry(client.name(), client.key(), grants);
    }

    /** Makes the cluster's secret, and keeps the owner's copy. */
    public ClusterSecret createSecret() throws IOException {
        ClusterSecret secret = ClusterSecret.generate(publicKey(), new SecureRandom());
        Secrets.write(home.ownerSecretFile(), secret.revealText());
        return secret;
    }

    public PublicKey publicKey() {
        return key.publicKey();
    }

    /** Lets one start of one shard begin the generation of {@code cluster}, from the history that ends at {@code from}. */
    public byte[] signGenesis(byte[] counterRequest, ClusterFile cluster, LogHead from) {
        return key.sign(Purpose.GENESIS, Genesis.statement(counterRequest, cluster, from));
    }

    /** Lets each shard of a new generation begin with no keys. */
    public Origin.Signer signerOfEmptyShard(ClusterFile cluster) {
        return (request, reached) -> signGenesis(request, cluster, LogHead.start(cluster.bytes()));
    }

    /** Lets one set of endorsers hand the counter over to these. */
    public Succession signSuccession(EndorserSet from, List<PublicKey> members) {
        return Succession.sign(key, from, members);
    }

    /** Keeps other commands from signing a different file with the same version, until the result is closed. */
    public Closeable lock() throws IOException {
        return ExclusiveLock.take(
                home.owner().resolve("lock"), "another command is changing the cluster file; try again");
    }

    /** Signs the cluster file that follows {@code current}, with these clients. */
    public ClusterFile revise(ClusterFile current, List<ClientEntry> clients) {
        return revise(current, current.topology(), clients);
    }

    /** A topology with new keys admits no enclave, or a build that holds the old secret could be given the new one. */
    public ClusterFile revise(ClusterFile current, Topology topology, List<ClientEntry> clients) {
        if (!current.topology().owner().equals(publicKey())) {
            throw new SetupException(
                    home.ownerKeyFile() + " is the key of another cluster's owner; put the true file back");
        }
        EnclavePolicy policy = topology.hasOtherKeysThan(current.topology()) ? EnclavePolicy.NONE : current.policy();
        return ClusterFile.sign(key, current.version() + 1, topology, policy, current.keeps(), clients);
    }

    /** Signs the cluster file that follows {@code current}, with this policy. */
    public ClusterFile revise(ClusterFile current, EnclavePolicy policy) {
        ClusterFile next = revise(current, current.clients());
        return ClusterFile.sign(key, next.version(), next.topology(), policy, next.keeps(), next.clients());
    }

    /** Signs the cluster file that follows {@code current}, with these kept prefixes and clients. */
    public ClusterFile revise(ClusterFile current, List<Keep> keeps, List<ClientEntry> clients) {
        ClusterFile next = revise(current, clients);
        return ClusterFile.sign(key, next.version(), next.topology(), next.policy(), keeps, clients);
    }

    /** Encrypts the secret for the holder of {@code enclaveShare}, whose quote must have passed. */
    public byte[] wrap(Challenge challenge, Charter charter, byte[] enclaveShare) {
        return challenge.wrap(charter, enclaveShare, key, new SecureRandom());
    }

    /** Signs a store's first cluster file, and returns its one client, which may write every key. */
    public ClientConfig signFirst(Topology topology, Address server) {
        SigningKey client = SigningKey.generate(new SecureRandom());
        ClusterFile cluster = ClusterFile.sign(key, 1, topology, List.of(administrator("admin", client)));
        return new ClientConfig(client, Contact.plain(server.host(), server.port()), cluster);
    }

    /** Makes the file the home's {@code cluster.conf}. Shards learn of it only when a client hands it to them. */
    public void publish(ClusterFile cluster) throws IOException {
        remember(cluster);
        DurableFiles.replace(home.clusterFile(), cluster.bytes(), false);
    }

    /** Keeps the owner's copy, so that a restore neither repeats a generation nor brings back a revoked client. */
    public void remember(ClusterFile cluster) throws IOException {
        Secrets.requireNotReplaced(home, cluster);
        DurableFiles.replace(home.ownerClusterFile(), cluster.bytes(), false);
    }
}
