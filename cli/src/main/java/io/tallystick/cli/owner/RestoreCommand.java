package io.tallystick.cli.owner;

import io.tallystick.cli.common.Exit;
import io.tallystick.cli.common.Subcommand;
import io.tallystick.cli.common.Ticker;
import io.tallystick.cli.server.StoreFlags;
import io.tallystick.node.peer.ClusterLayout;
import io.tallystick.owner.cluster.ClusterShape;
import io.tallystick.owner.cluster.Host;
import io.tallystick.owner.generation.Renewal;
import io.tallystick.owner.generation.Restore;
import io.tallystick.protocol.cluster.Placement;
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
public final class RestoreCommand extends Subcommand {
    @Parameters(paramLabel = "FILE")
    Path file = Path.of("");

    @Option(
            names = "--hosts",
            paramLabel = "HOST[:PORT[:PEERPORT]]",
            split = ",",
            description = "Make it a cluster of these nodes. Default: what the home was before.")
    List<Host> hosts = new ArrayList<>();

    @Option(
            names = "--new-secret",
            description =
                    "Replace the secret, the shards' keys and the TLS authority, as after a break-in. Use a backup that was kept beyond the intruder's reach.")
    boolean newSecret;

    @Option(
            names = "--revoke",
            paramLabel = "NAME",
            description =
                    "Leave this client out of the new generation. If it is the home's own, the home gets a new one. May be repeated.")
    List<String> revoked = new ArrayList<>();

    @Option(
            names = "--placement",
            paramLabel = "WHERE",
            description = "embedded, process or occlum. A move to occlum also replaces the secret. Default: as before.")
    Optional<Placement> placement = Optional.empty();

    @CommandLine.Mixin
    ShapeOptions shape = new ShapeOptions();

    @CommandLine.Mixin
    StoreFlags store = new StoreFlags();

    @Override
    protected int run() throws IOException {
        if (hosts.isEmpty() && shape.areGiven()) {
            throw new IllegalArgumentException("--replicas, --counter, --tls and --diskless go with --hosts");
        }
        if (newSecret) {
            tell(LossReport.FORGEABLE);
        }
        var report = new LossReport(terminal(), home());
        try (var ticker = new Ticker(terminal(), "restoring")) {
            var restore = new Restore(
                    home(), file, store.options(1), new Renewal(newSecret, placement, revoked), ticker, report);
            if (hosts.isEmpty() && !home().isOfCluster()) {
                boolean storeUnknown = store.store == null && !Files.exists(home().storeFile());
                restore.asSingleServer();
                if (storeUnknown) {
                    tell("the pages will be kept in chronicle; for another store, restore again with --store");
                }
            } else {
                Optional<ClusterShape> wanted = hosts.isEmpty() ? Optional.empty() : Optional.of(shape.on(hosts));
                ClusterLayout layout = restore.asCluster(wanted);
                tell("the cluster has " + layout.replicas() + " replica(s) of each shard, a counter of "
                        + layout.counter().size() + " node(s), and " + (layout.tls() ? "TLS" : "no TLS"));
                ClusterCommands.printBundlesWithStores(terminal(), home(), layout.nodeInfos());
            }
        }
        return Exit.DONE;
    }
}
