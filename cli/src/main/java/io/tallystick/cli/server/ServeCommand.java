package io.tallystick.cli.server;

import static java.util.Objects.requireNonNullElse;

import io.tallystick.cli.common.AlarmFiles;
import io.tallystick.cli.common.Arguments;
import io.tallystick.cli.common.Subcommand;
import io.tallystick.cli.common.Ticker;
import io.tallystick.node.Node;
import io.tallystick.node.home.HomeCreation;
import io.tallystick.node.monitor.Monitor;
import io.tallystick.node.peer.NodeConfig;
import io.tallystick.node.peer.NodeInfo;
import io.tallystick.node.runner.NodeOptions;
import io.tallystick.node.verifier.VerifierOptions;
import io.tallystick.owner.HomeOwner;
import io.tallystick.owner.cluster.Host;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.cluster.Placement;
import io.tallystick.shard.engine.ShardOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "serve",
        description = {
            "Run the server until it is signalled.",
            "Creates the home if it is empty, replays the log, and prints a line starting 'ready'.",
            "On the bundle of a cluster's node, it runs that node."
        })
public final class ServeCommand extends Subcommand {

    @Option(
            names = "--port",
            paramLabel = "N",
            description = "Default: 7420. With 0 a free one is picked, which clients on this home then find.")
    @Nullable
    Integer port;

    @Option(
            names = "--http-port",
            paramLabel = "N",
            description = "Serve metrics, health checks and the console here. Default: off.")
    @Nullable
    Integer httpPort;

    private Optional<Monitor> monitor = Optional.empty();

    @Option(names = "--bind", paramLabel = "HOST", description = "The address to listen on. Default: 127.0.0.1.")
    @Nullable
    String bind;

    @Option(
            names = "--tls",
            negatable = true,
            description = "Encrypt clients' traffic. Default: on, unless the address is loopback.")
    @Nullable
    Boolean tls;

    @Option(
            names = "--shards",
            paramLabel = "N",
            description = "How many shards a new home gets, each with its own thread. Default: 1.")
    @Nullable
    Integer shards;

    @Option(
            names = "--verify-within",
            paramLabel = "TIME",
            description = "How soon a provisional result should become final. Default: 1s.")
    Duration verifyWithin = Duration.ofSeconds(1);

    @CommandLine.Mixin
    StoreFlags store = new StoreFlags();

    @Option(
            names = "--placement",
            paramLabel = "WHERE",
            description = "Where a new home's verifiers run: embedded or process. Default: embedded.")
    @Nullable
    Placement placement;

    @Option(
            names = "--verifier",
            paramLabel = "HOST:PORT",
            description =
                    "Where the verifier's process or enclave listens. Default: the server starts a process itself.")
    @Nullable
    String verifier;

    @Option(
            names = "--verifier-heap",
            paramLabel = "SIZE",
            description = "The heap of that process, such as 96m. Default: 64m, and as much again for each shard.")
    @Nullable
    String verifierHeap;

    @Override
    protected int run() throws IOException {
        if (httpPort != null) {
            InetAddress address = Arguments.bind(requireNonNullElse(bind, "127.0.0.1"));
            monitor = Optional.of(new Monitor(new InetSocketAddress(address, Arguments.port("--http-port", httpPort))));
        }
        String ready;
        try (var ticker = new Ticker(terminal(), "starting", Duration.ofSeconds(10))) {
            ready = home().isClusterNode() ? startClusterNode() : startSingleServer();
        } catch (IOException | RuntimeException e) {
            monitor.ifPresent(Monitor::close);
            throw e;
        }
        HeapTrimmer.start();
        String where = homePlacement().label();
        String http = monitor.map(open -> ", HTTP port " + open.port()).orElse("");
        terminal().announce("ready on " + ready + ", placement " + where + http + ", home " + home().root());
        return new CompletableFuture<Integer>().join();
    }

    private String startSingleServer() throws IOException {
        home().requireSingle("run 'tally cluster up', or 'tally serve' on each node's bundle");
        int number = Arguments.port("--port", requireNonNullElse(port, NodeOptions.DEFAULT_PORT));
        OptionalInt count = shards == null ? OptionalInt.empty() : OptionalInt.of(Arguments.shards(shards));
        String host = requireNonNullElse(bind, "127.0.0.1");
        InetAddress address = Arguments.bind(host);
        boolean isNew = new HomeCreation(home()).isNeeded();
        if (isNew) {
            store.requireFit(1, count.orElse(1), false);
        }
        Node node = HomeOwner.serve(new NodeOptions(
                home(),
                new InetSocketAddress(address, number),
                requireNonNullElse(tls, !address.isLoopbackAddress()),
                count,
                this::shardOptions,
                Optional.ofNullable(placement),
                verifierOptions(),
                store.options(1)));
        stopOnSignal(node);
        if (isNew) {
            tellOfNewStore();
        }
        monitor.ifPresent(open -> open.watch(node::overview));
        return host + ":" + node.address().getPort() + " with "
                + home().readClusterFile().topology().shards().size() + " shard(s)";
    }

    private String startClusterNode() throws IOException {
        if (port != null || shards != null || tls != null || placement != null) {
            throw new IllegalArgumentException(
                    "the owner has set this node's ports, shards, TLS and placement; leave out --port, --shards, --tls and --placement");
        }
        NodeConfig config = NodeConfig.read(home());
        NodeInfo nodeInfo = config.nodeInfo();
        boolean local = Host.of(nodeInfo).isLoopback();
        if (bind == null && !local) {
            throw new IllegalArgumentException(
                    "other hosts must reach " + nodeInfo + "; give --bind with an address of this machine, or 0.0.0.0");
        }
        String host = requireNonNullElse(bind, nodeInfo.client().host());
        InetAddress address = Arguments.bind(host);
        if (local && !config.layout().tls() && !address.isLoopbackAddress()) {
            throw new IllegalArgumentException(
                    "this cluster was made for loopback, without TLS, so anyone could join it; leave out --bind");
        }
        var options = new NodeOptions(
                home(),
                new InetSocketAddress(address, nodeInfo.client().port()),
                config.layout().tls(),
                OptionalInt.empty(),
                this::shardOptions,
                Optional.empty(),
                verifierOptions(),
                store.options(1));
        Node node = Node.start(options, config, alarm -> AlarmFiles.keep(alarm, home(), terminal()));
        stopOnSignal(node);
        monitor.ifPresent(open -> open.watch(node::overview));
        return host + ":" + nodeInfo.client().port() + " as node " + nodeInfo.number();
    }

    private VerifierOptions verifierOptions() {
        return new VerifierOptions(
                Optional.ofNullable(verifier)
                        .map(Arguments::address)
                        .map(where -> new Address(where.getHostString(), where.getPort())),
                verifierHeap == null
                        ? OptionalLong.empty()
                        : OptionalLong.of(Arguments.size("--verifier-heap", verifierHeap, 64 << 20)));
    }

    private ShardOptions shardOptions(int count) {
        return ShardOptions.defaults(verifyWithin, count);
    }
}
