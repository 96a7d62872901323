package io.tallystick.cli.owner;

import static java.util.Objects.requireNonNull;

import io.tallystick.cli.common.Arguments;
import io.tallystick.cli.common.Exit;
import io.tallystick.cli.common.Subcommand;
import io.tallystick.cli.common.Terminal;
import io.tallystick.cli.common.Ticker;
import io.tallystick.node.home.Home;
import io.tallystick.node.pages.MemoryPlan;
import io.tallystick.node.pages.StoreFile;
import io.tallystick.node.peer.ClusterLayout;
import io.tallystick.node.peer.ClusterView;
import io.tallystick.node.peer.NodeInfo;
import io.tallystick.owner.cluster.Admin;
import io.tallystick.owner.cluster.Host;
import io.tallystick.owner.cluster.Membership;
import io.tallystick.owner.generation.ClusterBootstrap;
import io.tallystick.protocol.cluster.Placement;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The owner's commands that make a cluster and change its nodes. */
@Command(
        name = "cluster",
        description = "Make, run, watch and change a cluster of several nodes.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            ClusterCommands.Create.class,
            ClusterUpCommand.class,
            ClusterStatusCommand.class,
            ClusterStatusCommand.Health.class,
            ClusterCommands.Add.class,
            ClusterCommands.Drain.class,
            ClusterCommands.Replace.class,
            ClusterCommands.MoveCounter.class,
            EnclaveCommands.Admit.class,
            EnclaveCommands.Provision.class
        })
public final class ClusterCommands {
    private static final String HOST = "HOST[:PORT[:PEERPORT]]";
    private static final int SHARDS_PER_NODE = 2;

    /** The number of shards for a new cluster: the one given, or enough to spread over nodes that are added later. */
    static int shards(@Nullable Integer given, int nodes) {
        return given == null ? Math.min(Arguments.MAX_SHARDS, SHARDS_PER_NODE * nodes) : Arguments.shards(given);
    }

    /** Prints a line for each node's bundle, and says what to do with it. */
    static void printBundles(Terminal terminal, Home home, List<NodeInfo> nodeInfos) throws IOException {
        for (NodeInfo nodeInfo : nodeInfos) {
            terminal.println(home.node(nodeInfo.number()).root() + "\t" + nodeInfo.client());
        }
        terminal.out().flush();
        if (home.readClusterFile().topology().placement() == Placement.OCCLUM) {
            terminal.tell(
                    "on each host start the enclave, and 'tally serve --home BUNDLE --bind ADDRESS --verifier HOST:PORT'; then here 'tally cluster admit', once, and 'tally cluster provision'");
        } else if (nodeInfos.stream().map(Host::of).allMatch(Host::isLoopback)) {
            terminal.tell("start with 'tally cluster up', or one node with 'tally serve --home BUNDLE'");
        } else {
            terminal.tell(
                    "a bundle holds the cluster's secret: move it to its host, and there run 'tally serve --home BUNDLE --bind ADDRESS'");
        }
    }

    /** Like {@link #printBundles}, but first says which page store each bundle has, so that none changes unnoticed. */
    static void printBundlesWithStores(Terminal terminal, Home home, List<NodeInfo> nodeInfos) throws IOException {
        for (NodeInfo nodeInfo : nodeInfos) {
            String store = StoreFile.read(home.node(nodeInfo.number()))
                    .map(file -> " will keep its pages in " + file.store())
                    .orElse(
                            " has no page store yet; name one with --store when you first serve it, or it takes chronicle");
            terminal.tell("node " + nodeInfo.number() + store);
        }
        printBundles(terminal, home, nodeInfos);
    }

    @Command(
            name = "create",
            description = "Make an empty home that of a new cluster's owner, with a bundle for each node.")
    static final class Create extends Subcommand {
        @Parameters(
                paramLabel = HOST,
                arity = "1..*",
                description = "Each node, as clients and the other nodes reach it. Default ports: 7420 and the next.")
        List<Host> hosts = new ArrayList<>();

        @Option(
                names = "--shards",
                paramLabel = "N",
                description = "It cannot be changed later. Default: two for each node.")
        @Nullable
        Integer shards;

        @CommandLine.Mixin
        ShapeOptions shape = new ShapeOptions();

        @Option(
                names = "--placement",
                paramLabel = "WHERE",
                description = "Where the verifiers run: embedded, process or occlum. Default: embedded.")
        Placement placement = Placement.EMBEDDED;

        @Override
        protected int run() throws IOException {
            ClusterLayout layout;
            try (var ticker = new Ticker(terminal(), "creating")) {
                layout = ClusterBootstrap.create(
                        home(), shape.on(hosts), placement, shards(shards, hosts.size()), ticker);
            }
            printBundles(terminal(), home(), layout.nodeInfos());
            int most = layout.nodeInfos().stream()
                    .mapToInt(nodeInfo -> layout.shardsOn(nodeInfo.number()))
                    .max()
                    .orElseThrow();
            tell("a node with " + most + " shard(s) needs --memory "
                    + (MemoryPlan.minMemoryBytes(true, most, true) >> 20) + "m, and more as its data grows");
            return Exit.DONE;
        }
    }

    abstract static class Change extends Subcommand {
        abstract void change(Membership membership) throws IOException;

        /** Whether the command may end. */
        boolean isDone(ClusterView view) {
            return true;
        }

        @Override
        protected int run() throws IOException {
            try (var admin = new Admin(home())) {
                try (var membership = new Membership(admin)) {
                    change(membership);
                }
                String task = "waiting for the nodes, which go on if this is interrupted; see 'tally cluster status'";
                try (var ticker = new Ticker(terminal(), task, Duration.ofSeconds(20))) {
                    admin.await(this::isDone, Duration.ofDays(365));
                }
            }
            return Exit.DONE;
        }
    }

    @Command(
            name = "add",
            description = "Make a bundle for another node. Once it runs, its share of the shards moves to it.")
    static final class Add extends Change {
        @Parameters(paramLabel = HOST)
        @Nullable
        Host host;

        @Override
        void change(Membership membership) throws IOException {
            printBundlesWithStores(terminal(), home(), List.of(membership.add(requireNonNull(host))));
        }
    }

    @Command(
            name = "drain",
            description = "Move everything off a node, and wait until it is no longer part of the cluster.")
    static final class Drain extends Change {
        @Parameters(paramLabel = "NODE", description = "Its number.")
        int node;

        @Override
        void change(Membership membership) throws IOException {
            membership.drain(node);
        }

        @Override
        boolean isDone(ClusterView view) {
            return view.layout().nodeInfo(node).isEmpty();
        }

        @Override
        protected int run() throws IOException {
            int code = super.run();
            tell("node " + node + " has left; stop it, and erase its home, which holds the cluster's secret");
            return code;
        }
    }

    @Command(name = "replace", description = "Make a bundle for a node that takes the place of one that is lost.")
    static final class Replace extends Change {
        @Parameters(index = "0", paramLabel = "NODE", description = "The lost node's number.")
        int node;

        @Parameters(index = "1", paramLabel = HOST, description = "It may be the lost node's.")
        @Nullable
        Host host;

        @Override
        void change(Membership membership) throws IOException {
            printBundlesWithStores(terminal(), home(), List.of(membership.replace(node, requireNonNull(host))));
        }
    }

    @Command(
            name = "counter",
            description = "Hand the counter over to these nodes, and wait until a majority of them have it.")
    static final class MoveCounter extends Change {
        @Parameters(paramLabel = "NODE", arity = "1..*", description = "Three or five numbers.")
        List<Integer> nodes = new ArrayList<>();

        @Override
        void change(Membership membership) throws IOException {
            membership.moveCounter(nodes);
        }

        @Override
        boolean isDone(ClusterView view) {
            return view.endorsersAtWork() > nodes.size() / 2;
        }
    }
}
