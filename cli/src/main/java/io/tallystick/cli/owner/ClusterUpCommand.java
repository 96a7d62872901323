package io.tallystick.cli.owner;

import static java.util.Objects.requireNonNullElse;

import io.tallystick.cli.common.Arguments;
import io.tallystick.cli.common.Exit;
import io.tallystick.cli.common.Subcommand;
import io.tallystick.cli.common.Ticker;
import io.tallystick.cli.server.StoreFlags;
import io.tallystick.node.home.SetupException;
import io.tallystick.node.lifecycle.Threads;
import io.tallystick.node.peer.ClusterLayout;
import io.tallystick.node.peer.ClusterView;
import io.tallystick.node.runner.RefusedHistoryException;
import io.tallystick.owner.cluster.Admin;
import io.tallystick.owner.cluster.ClusterShape;
import io.tallystick.owner.cluster.ClusterUnavailableException;
import io.tallystick.owner.cluster.Host;
import io.tallystick.owner.cluster.LocalCluster;
import io.tallystick.owner.cluster.Provisioning;
import io.tallystick.owner.generation.ClusterBootstrap;
import io.tallystick.protocol.cluster.Placement;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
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
    private static final int MAX_NODES = 32;

    /** How long to wait for the cluster to match its layout. After that, it is enough that every shard is served. */
    private static final Duration SETTLE_TIMEOUT = Duration.ofSeconds(30);

    @Option(names = "--nodes", paramLabel = "N", description = "How many a new home gets. Default: 3.")
    @Nullable
    Integer nodes;

    @Option(names = "--shards", paramLabel = "N", description = "How many a new home gets. Default: two for each node.")
    @Nullable
    Integer shards;

    @Option(names = "--verify-within", paramLabel = "TIME", description = "As for serve. Default: 1s.")
    Duration verifyWithin = Duration.ofSeconds(1);

    @Option(
            names = "--http-port",
            paramLabel = "N",
            description = "Node I serves metrics, health checks and the console on port N + I. Default: off.")
    @Nullable
    Integer httpPort;

    @CommandLine.Mixin
    ShapeOptions shape = new ShapeOptions();

    @CommandLine.Mixin
    StoreFlags store = new StoreFlags();

    @Option(
            names = "--placement",
            paramLabel = "WHERE",
            description = "Where a new home's verifiers run: embedded or process. Default: embedded.")
    @Nullable
    Placement placement;

    @Override
    protected int run() throws IOException {
        if (placement == Placement.OCCLUM || (home().isClusterOwners() && homePlacement() == Placement.OCCLUM)) {
            throw new IllegalArgumentException(
                    "'cluster up' starts no enclaves; use 'tally cluster create', and 'tally serve --verifier' on each bundle");
        }
        if (httpPort != null && (httpPort < 1 || httpPort > 65_535 - MAX_NODES)) {
            throw new IllegalArgumentException("--http-port must be from 1 to " + (65_535 - MAX_NODES));
        }
        if (!home().isClusterOwners()) {
            create();
            tellOfNewStore();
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
        int count = requireNonNullElse(nodes, 3);
        if (count < 1 || count > MAX_NODES) {
            throw new IllegalArgumentException("--nodes must be from 1 to " + MAX_NODES);
        }
        ClusterShape wanted = shape.on(Host.local(count));
        int shardCount = ClusterCommands.shards(shards, count);
        store.requireFit(count, (shardCount * wanted.replicas() + count - 1) / count, true);
        try (var ticker = new Ticker(terminal(), "creating")) {
            ClusterBootstrap.create(
                    home(), wanted, requireNonNullElse(placement, Placement.EMBEDDED), shardCount, ticker);
        }
    }

    /** Returns once the cluster is ready, with a future that completes when every node has ended. */
    private CompletableFuture<?> start(LocalCluster local) throws IOException {
        String task = "starting; 'tally cluster status' says what it waits for";
        try (var admin = new Admin(home());
                var ticker = new Ticker(terminal(), task, Duration.ofSeconds(15))) {
            LocalCluster.requireLoopback(admin.knownLayout());
            ClusterLayout layout = admin.view().layout();
            requireMatchingOptions(layout);
            local.start(home(), layout, node -> serveArguments(node, layout));
            var anyEnded = new AtomicBoolean();
            CompletableFuture<?> allEnded = local.watch((node, code) -> {
                tell(node.root().getFileName() + " has ended with " + code + "; see " + LocalCluster.logOf(node));
                anyEnded.set(true);
            });
            if (layout.diskless()) {
                int endorsers = layout.counter().size();
                ClusterView started = admin.await(
                        now -> anyEnded.get() || now.endorsersReady() == endorsers, SETTLE_TIMEOUT.multipliedBy(4));
                if (!layout.awaitsFirstHandover() && started.endorsersAtWork() <= endorsers / 2) {
                    tell(
                            "a majority of the endorsers have restarted, so the counter is lost. While the nodes run, 'tally backup --unconfirmed' saves what they have; then stop them, and restore that");
                }
                Threads.daemon("provision", () -> provisionUntil(allEnded)).start();
            }
            Predicate<ClusterView> failed = now -> anyEnded.get() || now.alarm().isPresent();
            admin.await(failed.or(now -> now.troubles().isEmpty()), SETTLE_TIMEOUT);
            ClusterView view = admin.await(failed.or(ClusterView::isServing), Duration.ofDays(365));
            if (!view.isServing()) {
                view = admin.await(ClusterView::isServing, anyEnded.get() ? Duration.ofSeconds(10) : SETTLE_TIMEOUT);
            }
            requireServing(view);
            String size = size(layout.nodeInfos(), layout);
            terminal()
                    .announce("ready with " + size + ", placement "
                            + homePlacement().label() + ", home " + home().root());
            return allEnded;
        }
    }

    private List<String> serveArguments(int node, ClusterLayout layout) {
        var arguments = new ArrayList<>(
                List.of(root().getClass().getName(), "serve", "--verify-within", Arguments.text(verifyWithin)));
        arguments.addAll(store.arguments(layout.nodeInfos().size()));
        if (httpPort != null) {
            arguments.addAll(List.of("--http-port", Integer.toString(httpPort + node)));
        }
        return arguments;
    }

    private static void requireServing(ClusterView view) {
        if (view.isServing()) {
            return;
        }
        view.alarm().ifPresent(alarm -> {
            throw new RefusedHistoryException("the cluster did not start, because " + alarm
                    + ". Put back the nodes' true data, or run 'tally restore'");
        });
        throw new ClusterUnavailableException("the cluster did not start: "
                + view.mismatch().orElse(view.troubles().get(0)));
    }

    /** While this command runs, it stands in for the owner of endorsers without a disk. */
    private void provisionUntil(CompletableFuture<?> end) {
        try (var admin = new Admin(home())) {
            EnclaveCommands.watch(new Provisioning(admin, Optional.empty(), this::tell), terminal(), end::isDone);
        } catch (IOException e) {
            tell("no endorser will be taken into the counter: " + e.getMessage());
        }
    }

    private void requireMatchingOptions(ClusterLayout layout) throws IOException {
        if (differs(nodes, layout.activeNodes().size())
                || differs(shards, layout.shards().size())
                || differs(shape.replicas, layout.replicas())
                || differs(shape.counter, layout.counter().size())
                || differs(shape.tls, layout.tls())
                || differs(placement, homePlacement())
                || (shape.diskless && !layout.diskless())) {
            throw new SetupException(home().root() + " holds a cluster of " + size(layout.activeNodes(), layout)
                    + " that differs from those options; leave them out, or use a new --home");
        }
    }

    private static boolean differs(@Nullable Object given, Object actual) {
        return given != null && !given.equals(actual);
    }

    private static String size(Collection<?> nodes, ClusterLayout layout) {
        return nodes.size() + " node(s) and " + layout.shards().size() + " shard(s)";
    }
}
