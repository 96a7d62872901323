package io.tallystick.owner.cluster;

import io.tallystick.enclave.counter.Endorser;
import io.tallystick.enclave.trust.EndorserFile;
import io.tallystick.node.home.ArchivedGenerations;
import io.tallystick.node.home.Home;
import io.tallystick.node.home.TlsFiles;
import io.tallystick.node.pages.StoreChoice;
import io.tallystick.node.pages.StoreFile;
import io.tallystick.node.peer.ClusterLayout;
import io.tallystick.node.peer.NodeConfig;
import io.tallystick.node.peer.NodeInfo;
import io.tallystick.owner.Authority;
import io.tallystick.owner.Secrets;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.cluster.Placement;
import io.tallystick.protocol.enclave.Charter;
import io.tallystick.shard.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Optional;

/** A node's home before it is written, with the node's endorser held in memory. */
public final class Bundle {
    public final NodeInfo nodeInfo;
    public final Endorser endorser;
    private final ClusterSecret secret;
    private byte[] state;

    public Bundle(int number, Host host, ClusterSecret secret, int shards) {
        this.secret = secret;
        this.state = Endorser.newState(shards, new SecureRandom());
        this.endorser = new Endorser(secret, state, saved -> state = saved);
        this.nodeInfo = new NodeInfo(number, host.client(), host.peer(), endorser.publicKey(), false);
    }

    /**
     * Writes everything but the node's data. {@code node.conf} comes last, since it marks the directory as a node's
     * home. The endorser must not be used again.
     */
    public void write(Home node, Home ownerHome, ClusterFile cluster, ClusterLayout layout, Optional<StoreChoice> store)
            throws IOException {
        DurableFiles.createDirectory(node.root());
        // An enclave's host never gets the secret. The signed cluster file decides that, not the unsigned layout.
        if (cluster.topology().placement() != Placement.OCCLUM) {
            writeTrust(node, layout);
        }
        DurableFiles.replace(node.clusterFile(), cluster.bytes(), false);
        for (Path archived : ArchivedGenerations.filesIn(ownerHome.generations())) {
            DurableFiles.createDirectory(node.generations());
            DurableFiles.replace(
                    node.generations().resolve(archived.getFileName()), Files.readAllBytes(archived), false);
        }
        if (layout.tls()) {
            String host = nodeInfo.peer().host();
            TlsFiles.write(node.tls(), Authority.of(ownerHome).issue("node " + nodeInfo.number(), host));
        }
        if (store.isPresent()) {
            StoreFile.fresh(store.get()).write(node);
        }
        new NodeConfig(nodeInfo.number(), layout).write(node);
    }

    private void writeTrust(Home node, ClusterLayout layout) throws IOException {
        if (layout.diskless()) {
            DurableFiles.createDirectory(node.trust());
            DurableFiles.replace(
                    node.charterFile(), new Charter(secret, layout.shards().size()).revealBytes(), true);
        } else {
            Secrets.writeTrust(node, secret, state);
        }
    }

    /** Writes only the endorser's state, for an endorser that stays with the owner. */
    public void writeEndorser(Path file) throws IOException {
        DurableFiles.replace(file, EndorserFile.image(state), true);
    }
}
