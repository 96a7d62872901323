package io.tallystick.node;

import io.tallystick.enclave.counter.Endorser;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.cluster.Contact;
import io.tallystick.protocol.cluster.Placement;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.protocol.crypto.SigningKey;
import io.tallystick.recovery.log.FileLog;
import io.tallystick.shard.DurableFiles;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.List;
import java.util.stream.Stream;

/**
 * Makes a new home. A marker file is written first, and removed once every shard's genesis is certified and before any
 * client is served. So a home with the marker holds nobody's data, and can be made again from nothing.
 */
public final class HomeCreation {
    private final Home home;

    public HomeCreation(Home home) {
        this.home = home;
    }

    /** False if any part of a finished home is there. What is missing from one is an error, never a fresh start. */
    public boolean isNeeded() {
        return Files.exists(home.unfinishedMarker())
                || Stream.of(home.clusterFile(), home.clientConfig(), home.data(), home.trust(), home.owner())
                        .allMatch(HomeCreation::isAbsentOrEmpty);
    }

    /** Marks the home as unfinished, and removes what an earlier attempt left. */
    public void mark() throws IOException {
        DurableFiles.replace(home.unfinishedMarker(), new byte[0], false);
        clear(home.data());
    }

    /** Writes everything but the shards' first log records, which the returned owner must sign for. */
    Owner begin(int shards, Placement placement, InetSocketAddress address, SecureRandom random) throws IOException {
        mark();
        Owner owner = Owner.create(home, random);
        ClusterSecret secret = owner.createSecret(random);
        byte[] counter = Endorser.newState(shards, random);
        home.writeTrust(secret, counter);

        PublicKey endorser = new Endorser(secret, counter, state -> {}).publicKey();
        SigningKey client = SigningKey.generate(random);
        ClusterFile cluster = owner.sign(
                1,
                Topology.first(secret, placement, shards, List.of(endorser)),
                List.of(Owner.administrator("admin", client)));
        owner.publish(cluster);
        home.writeClientConfig(
                new ClientConfig(client, Contact.plain(address.getHostString(), address.getPort()), cluster));
        DurableFiles.createDirectory(home.data());
        for (int shard = 0; shard < shards; shard++) {
            FileLog.create(home.shard(shard), cluster);
        }
        return owner;
    }

    public void finish() throws IOException {
        Files.delete(home.unfinishedMarker());
        DurableFiles.syncParent(home.unfinishedMarker());
    }

    /** An empty directory may be a mount point that was prepared for the store. */
    private static boolean isAbsentOrEmpty(Path path) {
        try (Stream<Path> entries = Files.list(path)) {
            return entries.allMatch(entry -> entry.endsWith("lost+found"));
        } catch (IOException e) {
            return e instanceof NoSuchFileException;
        }
    }

    /** Removes the shard directories of an unfinished home. */
    private void clear(Path data) throws IOException {
        for (int shard = 0; Files.isDirectory(data) && shard < Limits.SHARDS; shard++) {
            DurableFiles.deleteTree(home.shard(shard));
        }
    }
}
