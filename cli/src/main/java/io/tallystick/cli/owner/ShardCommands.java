package io.tallystick.cli.owner;

import io.tallystick.cli.common.Arguments;
import io.tallystick.cli.common.ClientFlags;
import io.tallystick.cli.common.Exit;
import io.tallystick.cli.common.Subcommand;
import io.tallystick.cli.common.Ticker;
import io.tallystick.client.Mode;
import io.tallystick.client.ShardStatus;
import io.tallystick.client.Tallystick;
import io.tallystick.owner.Owner;
import io.tallystick.owner.Secrets;
import io.tallystick.owner.cluster.SplitHosts;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.Topology;
import java.io.Closeable;
import java.io.IOException;
import java.util.Comparator;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The owner's commands that add shards. */
@Command(
        name = "shard",
        description = "Split shards while they serve. It needs the owner's key and a running store.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {ShardCommands.SplitOne.class, ShardCommands.Grow.class})
public final class ShardCommands {
    private static final String AGAIN = "If it is interrupted, run it again.";

    /** A command that makes splits, after finishing any that was interrupted. */
    abstract static class Splitting extends Subcommand {
        @Mixin
        ClientFlags flags = new ClientFlags();

        /** Throws unless the arguments suit a store of this shape. */
        abstract void check(Topology topology);

        /** {@code finished} is the parent of an interrupted split that has just been finished. */
        abstract void split(ShardSplitter splitter, OptionalInt finished) throws IOException;

        @Override
        protected int run() throws IOException {
            ClusterFile current = home().readClusterFile();
            check(current.topology());
            Owner owner = Owner.read(home());
            Secrets.requireNotReplaced(home(), current);
            // Online, so that a failover which loses a provisional result leaves nothing to report at the end.
            try (Closeable lock = owner.lock();
                    SplitHosts hosts = SplitHosts.of(home());
                    Tallystick client = flags.builder(home()).mode(Mode.ONLINE).open();
                    var ticker = new Ticker(terminal(), "splitting")) {
                client.status();
                var splitter = new ShardSplitter(home(), owner, hosts, client, this::tell, ticker);
                split(splitter, splitter.finishInterrupted());
                hosts.spread();
                Topology topology = splitter.topology();
                for (ShardStatus shard : client.status().value()) {
                    println("shard " + shard.shard() + ": slots " + topology.slotsOf(shard.shard()) + ", "
                            + shard.keys() + " key(s)");
                }
            }
            return Exit.DONE;
        }

        final void split(ShardSplitter splitter, int parent) throws IOException {
            if (splitter.topology().splits().isEmpty()) {
                tell(
                        "if any of your programs use the first release's jars, upgrade them: those cannot follow a split, and a shard that has split refuses them");
            }
            splitter.split(parent);
        }
    }

    @Command(
            name = "split",
            description = {"Give half of a shard's hash slots to a new shard.", AGAIN})
    static final class SplitOne extends Splitting {
        @Parameters(paramLabel = "N", description = "The shard, as 'tally status' numbers it.")
        int shard;

        @Override
        void check(Topology topology) {
            int count = topology.shards().size();
            if (shard < 0 || shard >= count) {
                throw new IllegalArgumentException(
                        "there is no shard " + shard + "; the shards are numbered from 0 to " + (count - 1));
            }
        }

        @Override
        void split(ShardSplitter splitter, OptionalInt finished) throws IOException {
            if (finished.equals(OptionalInt.of(shard))) {
                return;
            }
            if (splitter.topology().shards().size() >= Arguments.MAX_SHARDS
                    || splitter.topology().slotsOf(shard).count() < 2) {
                throw new IllegalArgumentException("shard " + shard + " cannot be split: a store has at most "
                        + Arguments.MAX_SHARDS + " shards, each with at least one slot");
            }
            split(splitter, shard);
        }
    }

    @Command(
            name = "grow",
            description = {"Split the shards with the most hash slots, until there are this many.", AGAIN})
    static final class Grow extends Splitting {
        @Option(
                names = "--to",
                required = true,
                paramLabel = "COUNT",
                description = "The number of shards to end with.")
        int count;

        @Override
        void check(Topology topology) {
            if (count < topology.shards().size() || count > Arguments.MAX_SHARDS) {
                throw new IllegalArgumentException(
                        "the store has " + topology.shards().size() + " shard(s), and can only grow, to at most "
                                + Arguments.MAX_SHARDS + "; give a count between those");
            }
        }

        @Override
        void split(ShardSplitter splitter, OptionalInt finished) throws IOException {
            while (splitter.topology().shards().size() < count) {
                Topology now = splitter.topology();
                split(
                        splitter,
                        IntStream.range(0, now.shards().size())
                                .boxed()
                                .max(Comparator.comparingInt(
                                        shard -> now.slotsOf(shard).count()))
                                .orElseThrow());
            }
        }
    }
}
