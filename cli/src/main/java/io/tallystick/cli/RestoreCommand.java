package io.tallystick.cli;

import io.tallystick.node.Restore;
import io.tallystick.node.admin.Generations;
import io.tallystick.node.admin.Host;
import io.tallystick.node.admin.Shape;
import io.tallystick.node.peer.Layout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "restore",
        description = {
            "Make a backup the state of a stopped home, in a new generation that the owner signs.",
            "On a new machine, first copy the owner's files to owner/ in an empty home.",
            "For a cluster, it makes a new bundle for each node."
        })
final class RestoreCommand extends Subcommand {
    @Parameters(paramLabel = "FILE")
    Path file = Path.of("");

    @Option(
            names = "--hosts",
            paramLabel = "HOST[:PORT[:PEERPORT]]",
            split = ",",
            description = "Make it a cluster of these nodes. Default: what the home was before.")
    List<Host> hosts = new ArrayList<>();

    @CommandLine.Mixin
    ShapeOptions shape = new ShapeOptions();

    @CommandLine.Mixin
    StoreFlags store = new StoreFlags();

    @Override
    int run() throws IOException {
        if (hosts.isEmpty() && shape.areGiven()) {
            throw new IllegalArgumentException("--replicas, --counter, --tls and --diskless go with --hosts");
        }
        var report = new LossReport(terminal(), home());
        try (var ticker = new Ticker(terminal(), "restoring")) {
            if (hosts.isEmpty() && !home().isClusterOwners() && !home().isClusterNode()) {
                boolean storeUnknown = store.store == null && !Files.exists(home().storeFile());
                Restore.run(home(), file, store.options(1), ticker, report);
                if (storeUnknown) {
                    terminal()
                            .tell("the pages will be kept in chronicle; for another store, restore again with --store");
                }
            } else {
                Optional<Shape> wanted = hosts.isEmpty() ? Optional.empty() : Optional.of(shape.on(hosts));
                Layout layout = Generations.restore(home(), file, wanted, store.options(1), ticker, report);
                terminal()
                        .tell("the cluster has " + layout.replicas() + " replica(s) of each shard, a counter of "
                                + layout.counter().size() + " node(s), and " + (layout.tls() ? "TLS" : "no TLS"));
                ClusterCommands.tellStores(terminal(), home(), layout.sites());
                ClusterCommands.printBundles(terminal(), home(), layout.sites());
            }
        }
        return Exit.DONE;
    }
}
