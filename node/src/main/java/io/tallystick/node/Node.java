package io.tallystick.node;

import io.tallystick.protocol.Mark;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.Contact;
import io.tallystick.recovery.ratis.Credentials;
import io.tallystick.shard.Origin;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A running server in the {@code embedded} placement: its verifiers and its endorser are in this JVM. */
public final class Node implements Closeable {
    private final Home home;
    private final List<ShardRunner> runners = new ArrayList<>();
    private final Resources resources = new Resources();

    private InetSocketAddress address;

    private Node(NodeOptions options) {
        this.home = options.home();
        this.address = options.address();
    }

    /**
     * Creates the home if it is empty, recovers every shard, and returns once clients can connect.
     *
     * @throws SetupException if the home or the port cannot be used
     * @throws RefusedHistoryException if a verifier refuses a shard's data
     * @throws ShardUnavailableException if a shard cannot start for another reason
     */
    public static Node start(NodeOptions options) throws IOException {
        var node = new Node(options);
        try {
            node.open(options);
            return node;
        } catch (IOException | RuntimeException e) {
            node.resources.closeAfter(e);
            throw e;
        }
    }

    private void open(NodeOptions options) throws IOException {
        resources.add(home.lock());
        GenerationSwap.finish(home);
        // Bound first, so that a port in use is reported before a long replay rather than after it.
        var server = new Server(options.address());
        resources.add(server);
        address = server.address();

        var creation = new HomeCreation(home);
        Owner owner = creation.isNeeded()
                ? creation.begin(options.shards().orElse(1), localAddress(), new SecureRandom())
                : null;
        EmbeddedTrust trust = EmbeddedTrust.open(home);
        resources.add(trust);
        int shards = trust.cluster().topology().shards().size();
        if (options.shards().orElse(shards) != shards) {
            throw new SetupException(home.root() + " has " + shards
                    + " shard(s), which was fixed when it was created; leave out --shards, or use a new --home");
        }

        resources.<Closeable>add(this::stopShards);
        ClusterFile cluster = trust.cluster();
        Origin.Signer signer = owner == null
                ? null
                : (request, reached) -> owner.signGenesis(request, cluster, Mark.start(cluster.bytes()));
        for (int shard = 0; shard < shards; shard++) {
            runners.add(trust.runner(
                    shard, home.shard(shard), options.shardOptions().apply(shards)));
            runners.get(shard).start(cluster, signer);
        }
        runners.forEach(ShardRunner::awaitServing);
        if (owner != null) {
            creation.finish();
        }
        Optional<Credentials> tls = options.tls() ? Optional.of(credentials()) : Optional.empty();
        publishAddress(tls);
        server.accept(
                cluster.topology(),
                tls,
                (shard, connection) -> Optional.of(runners.get(shard).connect(connection)));
    }

    /** A single node has no peers, so the authority signs its one certificate and is then forgotten. */
    private Credentials credentials() throws IOException {
        if (!TlsFiles.exist(home.tls())) {
            TlsFiles.write(home.tls(), Authority.generate().issue("node", "localhost"));
        }
        return TlsFiles.read(home.tls());
    }

    /** Writes the address into the home's {@code client.conf}, which is how local clients find a port that was picked. */
    private void publishAddress(Optional<Credentials> tls) throws IOException {
        if (Files.exists(home.clientConfig())) {
            ClientConfig config = home.readClientConfig();
            var contact = new Contact(
                    List.of(new Address(localAddress().getHostString(), address.getPort())),
                    false,
                    TlsFiles.authorityOf(tls));
            if (!config.contact().text().equals(contact.text())) {
                home.writeClientConfig(new ClientConfig(config.key(), contact, config.cluster()));
            }
        }
    }

    private InetSocketAddress localAddress() {
        InetAddress host =
                address.getAddress().isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : address.getAddress();
        return InetSocketAddress.createUnresolved(host.getHostAddress(), address.getPort());
    }

    public InetSocketAddress address() {
        return address;
    }

    public int shardCount() {
        return runners.size();
    }

    private void stopShards() {
        runners.forEach(ShardRunner::stop);
        runners.forEach(ShardRunner::awaitStopped);
    }

    /** Makes every result that was served final, tells the clients so, and releases the port and the home. */
    @Override
    public void close() throws IOException {
        resources.close();
    }
}
