package io.tallystick.cli;

import io.tallystick.node.Node;
import io.tallystick.node.NodeOptions;
import io.tallystick.shard.ShardOptions;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "serve",
        description = {
            "Run the server until it is signalled.",
            "Creates the home if it is empty, replays the log, and prints a line starting 'ready'."
        })
final class ServeCommand extends Subcommand {
    private static final int MOST_SHARDS = 256;

    @Option(
            names = "--port",
            paramLabel = "N",
            description = "Default: 7420. With 0 a free one is picked, which clients on this home then find.")
    int port = NodeOptions.DEFAULT_PORT;

    @Option(
            names = "--bind",
            paramLabel = "HOST",
            description = "The address to listen on. Default: 127.0.0.1. Traffic is authenticated, but not encrypted.")
    String bind = "127.0.0.1";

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

    @Option(
            names = "--store",
            paramLabel = "STORE",
            description = "Where sealed pages are kept. Default, and the only one: chronicle.")
    String store = "chronicle";

    @Override
    int run() throws IOException {
        NodeOptions options = options();
        Node node;
        try (var ticker = new Ticker(terminal(), "starting", Duration.ofSeconds(10))) {
            node = Node.start(options);
        }
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(node)));
        terminal()
                .println("ready on " + bind + ":" + node.address().getPort() + " with " + node.shardCount()
                        + " shard(s), placement embedded, home "
                        + options.home().root());
        terminal().out().flush();
        return new CompletableFuture<Integer>().join();
    }

    /** Halts, because a signal is how a server is meant to end, and the JVM's own exit code for one is a failure. */
    private void stop(Node node) {
        int code = Exit.DONE;
        try {
            node.close();
        } catch (IOException e) {
            terminal().tell("the server did not stop cleanly: " + e.getMessage());
            code = Exit.UNAVAILABLE;
        }
        Runtime.getRuntime().halt(code);
    }

    private NodeOptions options() {
        if (port < 0 || port > 0xffff) {
            throw new IllegalArgumentException("--port must be from 0 to 65535");
        }
        if (shards != null && (shards < 1 || shards > MOST_SHARDS)) {
            throw new IllegalArgumentException("--shards must be from 1 to " + MOST_SHARDS);
        }
        if (!store.equals("chronicle")) {
            throw new IllegalArgumentException(
                    "this release has no store '" + store.replaceFirst(":.*", "") + "'; use --store chronicle");
        }
        var address = new InetSocketAddress(bind, port);
        if (address.isUnresolved()) {
            throw new IllegalArgumentException(
                    "--bind " + bind + " is not a known host; give an address of this machine");
        }
        return new NodeOptions(
                home(),
                address,
                shards == null ? OptionalInt.empty() : OptionalInt.of(shards),
                count -> ShardOptions.defaults(verifyWithin, count));
    }
}
