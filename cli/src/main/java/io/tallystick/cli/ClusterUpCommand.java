package io.tallystick.cli;

import io.tallystick.node.RefusedHistoryException;
import io.tallystick.node.SetupException;
import io.tallystick.node.admin.Admin;
import io.tallystick.node.admin.ClusterUnavailableException;
import io.tallystick.node.admin.Generations;
import io.tallystick.node.admin.Host;
import io.tallystick.node.admin.LocalCluster;
import io.tallystick.node.peer.Census;
import io.tallystick.node.peer.Layout;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "up",
        description = {
            "Run a cluster on this machine, a process for each node, until it is signalled.",
            "Creates the home if it is empty, and prints a line starting 'ready'. It does not restart a node that ends."
        })
final class ClusterUpCommand extends Subcommand {
    private static final int MOST_NODES = 32;

    /** After this, it is enough that every shard is served. */
    private static final Duration SETTLING = Duration.ofSeconds(30);

    @Option(names = "--nodes", paramLabel = "N", description = "How many a new home gets. Default: 3.")
    @Nullable
    Integer nodes;

    @Option(names = "--shards", paramLabel = "N", description = "How many a new home gets. Default: two for each node.")
    @Nullable
    Integer shards;

    @Option(names = "--verify-within", paramLabel = "TIME", description = "As for serve. Default: 1s.")
    Duration verifyWithin = Duration.ofSeconds(1);

    @CommandLine.Mixin
    ShapeOptions shape = new ShapeOptions();

    @Override
    int run() throws IOException {
        if (!home().isClusterOwners()) {
            create();
        }
        var local = new LocalCluster();
        var stopper = new Thread(() -> {
            local.close();
            Runtime.getRuntime().halt(Exit.DONE);
        });
        Runtime.getRuntime().addShutdownHook(stopper);
        try (local) {
            start(local).join();
            return Exit.UNAVAILABLE;
        } finally {
            try {
                Runtime.getRuntime().removeShutdownHook(stopper);
            } catch (IllegalStateException signalled) {
                // The hook ends the process.
            }
        }
    }

    private void create() throws IOException {
        int count = Objects.requireNonNullElse(nodes, 3);
        if (count < 1 || count > MOST_NODES) {
            throw new IllegalArgumentException("--nodes must be from 1 to " + MOST_NODES);
        }
        try (var ticker = new Ticker(terminal(), "creating")) {
            Generations.create(home(), shape.on(Host.local(count)), ClusterCommands.shards(shards, count), ticker);
        }
    }

    /** Returns once the cluster is ready, with what completes when every node has ended. */
    private CompletableFuture<?> start(LocalCluster local) throws IOException {
        try (var admin = new Admin(home());
                var ticker = new Ticker(
                        terminal(),
                        "starting; 'tally cluster status' says what it waits for",
                        Duration.ofSeconds(15))) {
            LocalCluster.requireLoopback(admin.knownLayout());
            Layout layout = admin.census().layout();
            requireAsGiven(layout);
            local.start(
                    home(),
                    layout,
                    List.of(Tally.class.getName(), "serve", "--verify-within", Arguments.text(verifyWithin)));
            var anyEnded = new AtomicBoolean();
            CompletableFuture<?> allEnded = local.watch((node, code) -> {
                terminal()
                        .tell(node.root().getFileName() + " has ended with " + code + "; see "
                                + LocalCluster.logOf(node));
                anyEnded.set(true);
            });
            admin.await(
                    census -> anyEnded.get()
                            || census.troubles().isEmpty()
                            || census.alarm().isPresent(),
                    SETTLING);
            Census census = admin.await(
                    now -> anyEnded.get() || now.isServing() || now.alarm().isPresent(), Duration.ofDays(365));
            if (!census.isServing()) {
                census = admin.await(Census::isServing, anyEnded.get() ? Duration.ofSeconds(10) : SETTLING);
            }
            requireServing(census);
            terminal()
                    .println("ready with " + layout.sites().size() + " node(s) and "
                            + layout.shards().size() + " shard(s), placement embedded, home " + home().root());
            terminal().out().flush();
            return allEnded;
        }
    }

    private static void requireServing(Census census) {
        if (census.isServing()) {
            return;
        }
        census.alarm().ifPresent(alarm -> {
            throw new RefusedHistoryException("the cluster did not start, because " + alarm
                    + ". Put back the nodes' true data, or run 'tally restore'");
        });
        throw new ClusterUnavailableException(
                "the cluster did not start: " + census.troubles().get(0));
    }

    private void requireAsGiven(Layout layout) {
        var given = Arrays.asList(nodes, shards, shape.replicas, shape.counter, shape.tls);
        var actual = List.of(
                layout.activeSites().size(),
                layout.shards().size(),
                layout.replicas(),
                layout.counter().size(),
                layout.tls());
        if (IntStream.range(0, given.size())
                .anyMatch(i -> given.get(i) != null && !given.get(i).equals(actual.get(i)))) {
            throw new SetupException(home().root() + " holds a cluster of "
                    + layout.activeSites().size() + " node(s) and "
                    + layout.shards().size()
                    + " shard(s) that differs from those options; leave them out, or use a new --home");
        }
    }
}
