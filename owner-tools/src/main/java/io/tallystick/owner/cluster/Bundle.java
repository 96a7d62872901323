package io.tallystick.owner.cluster;

import io.tallystick.enclave.counter.Endorser;
import io.tallystick.enclave.trust.EndorserFile;
import io.tallystick.node.home.Home;
import io.tallystick.node.home.TlsFiles;
import io.tallystick.node.pages.StoreChoice;
import io.tallystick.node.pages.StoreFile;
import io.tallystick.node.peer.Layout;
import io.tallystick.node.peer.NodeConfig;
import io.tallystick.node.peer.Site;
import io.tallystick.owner.Authority;
import io.tallystick.owner.Secrets;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.cluster.Placement;
import io.tallystick.protocol.enclave.Charter;
import io.tallystick.shard.DurableFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Optional;

/** A node's home in the making, and its endorser until then. */
public final class Bundle {
    public final Site site;
    public final Endorser endorser;
    private final ClusterSecret secret;
    private byte[] state;

    public Bundle(int number, Host host, ClusterSecret secret, int shards) {
        this.secret = secret;
        this.state = Endorser.newState(shards, new SecureRandom());
        this.endorser = new Endorser(secret, state, saved -> state = saved);
        this.site = new Site(number, host.client(), host.peer(), endorser.publicKey(), false);
    }

    /** Writes all but its data, with the file that makes it a node's home last. The endorser must not be used again. */
    public void write(Home node, Home owners, ClusterFile cluster, Layout layout, Optional<StoreChoice> store)
            throws IOException {
        DurableFiles.createDirectory(node.root());
        // By the signed file, and not by the layout: an enclave's host never gets the secret.
        if (cluster.topology().placement() != Placement.OCCLUM) {
            writeTrust(node, layout);
        }
        DurableFiles.replace(node.clusterFile(), cluster.bytes(), false);
        if (layout.tls()) {
            TlsFiles.write(
                    node.tls(),
                    Authority.of(owners)
                            .issue("node " + site.number(), site.peer().host()));
        }
        if (store.isPresent()) {
            StoreFile.fresh(store.get()).write(node);
        }
        new NodeConfig(site.number(), layout).write(node);
    }

    private void writeTrust(Home node, Layout layout) throws IOException {
        if (layout.diskless()) {
            DurableFiles.createDirectory(node.trust());
            DurableFiles.replace(
                    node.charterFile(), new Charter(secret, layout.shards().size()).revealBytes(), true);
        } else {
            Secrets.writeTrust(node, secret, state);
        }
    }

    /** For an endorser that stays with the owner. */
    public void writeEndorser(Path file) throws IOException {
        DurableFiles.replace(file, EndorserFile.image(state), true);
    }
}
