package io.tallystick.owner;

import io.tallystick.enclave.counter.Endorser;
import io.tallystick.node.LocalOwner;
import io.tallystick.node.Node;
import io.tallystick.node.home.GenerationSwap;
import io.tallystick.node.home.Home;
import io.tallystick.node.home.TlsFiles;
import io.tallystick.node.runner.NodeOptions;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.cluster.Contact;
import io.tallystick.protocol.cluster.Placement;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.recovery.log.FileLog;
import io.tallystick.recovery.ratis.Credentials;
import io.tallystick.shard.DurableFiles;
import io.tallystick.shard.engine.Origin;
import java.io.IOException;
import java.nio.file.Files;
import java.security.SecureRandom;
import java.util.List;

/** The owner's part in running a single server. */
public final class HomeOwner implements LocalOwner {
    private final Home home;

    private HomeOwner(Home home) {
        this.home = home;
    }

    /** See {@link Node#start(NodeOptions, LocalOwner)}. */
    public static Node serve(NodeOptions options) throws IOException {
        Home home = options.home();
        if (Files.exists(home.ownerSecrets())
                && Files.exists(home.clusterFile())
                && !GenerationSwap.isCommitted(home)) {
            Secrets.requireNotReplaced(home, home.readClusterFile());
        }
        return Node.start(options, new HomeOwner(options.home()));
    }

    @Override
    public Origin.Signer createStore(int shards, Placement placement, Address address) throws IOException {
        Owner owner = Owner.create(home);
        ClusterSecret secret = owner.createSecret();
        byte[] counter = Endorser.newState(shards, new SecureRandom());
        Secrets.writeTrust(home, secret, counter);
        PublicKey endorser = new Endorser(secret, counter, state -> {}).publicKey();
        ClientConfig admin = owner.signFirst(Topology.first(secret, placement, shards, List.of(endorser)), address);
        owner.publish(admin.cluster());
        Secrets.writeClientConfig(home, admin);
        DurableFiles.createDirectory(home.data());
        for (int shard = 0; shard < shards; shard++) {
            FileLog.create(home.shard(shard), admin.cluster());
        }
        return owner.signerOfEmptyShard(admin.cluster());
    }

    /** A single server has no peers, so the authority signs its one certificate and is then forgotten. */
    @Override
    public Credentials credentials() throws IOException {
        if (!TlsFiles.exist(home.tls())) {
            TlsFiles.write(home.tls(), Authority.generate().issue("node", "localhost"));
        }
        return TlsFiles.read(home.tls());
    }

    @Override
    public void announce(Contact contact) throws IOException {
        Secrets.updateContact(home, contact);
    }
}
