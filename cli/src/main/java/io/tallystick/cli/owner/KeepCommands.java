package io.tallystick.cli.owner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toCollection;

import io.tallystick.cli.common.ClientCommand;
import io.tallystick.cli.common.Exit;
import io.tallystick.cli.common.Subcommand;
import io.tallystick.cli.common.Text;
import io.tallystick.cli.common.Ticker;
import io.tallystick.client.Tallystick;
import io.tallystick.owner.Owner;
import io.tallystick.owner.Secrets;
import io.tallystick.protocol.cluster.ClientEntry;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.Keep;
import io.tallystick.protocol.crypto.PublicKey;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The owner's choice of which keys have a history, and the pruning of it. */
@Command(
        name = "keep",
        description =
                "Choose the keys that have a history, or can never be changed. Changes need the owner's key and a running server.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            KeepCommands.Add.class,
            KeepCommands.ListKept.class,
            KeepCommands.Remove.class,
            KeepCommands.Prune.class
        })
public final class KeepCommands {
    private static Optional<Keep> find(ClusterFile cluster, byte[] prefix) {
        return cluster.keeps().stream()
                .filter(keep -> Arrays.equals(keep.prefix(), prefix))
                .findAny();
    }

    private static List<Keep> without(ClusterFile cluster, byte[] prefix) {
        return cluster.keeps().stream()
                .filter(keep -> !Arrays.equals(keep.prefix(), prefix))
                .collect(toCollection(ArrayList::new));
    }

    @Command(name = "add", description = "Keep every version of the keys under a prefix, from now on.")
    static final class Add extends ClusterFileChange {
        @Mixin
        KeptPrefix target = new KeptPrefix();

        @Option(
                names = "--append-only",
                description = "Also refuse to change or delete any of them once it is present.")
        boolean appendOnly;

        private byte[] prefix = new byte[0];

        @Override
        protected int run(Tallystick client) throws IOException {
            if (appendOnly && target.isWholeDatabase()) {
                throw new IllegalArgumentException(
                        "a database rewrites its own catalog, so it cannot be append-only; name a --table");
            }
            prefix = target.resolve(() -> flags.builder(home()));
            if (client.hidesKeys() && prefix.length > 0) {
                throw new IllegalArgumentException(
                        "the data key hides keys, so none is stored under that prefix; keep them all, with 'tally keep add \"\"'");
            }
            return super.run(client);
        }

        @Override
        ClusterFile revise(Owner owner, ClusterFile current) throws IOException {
            Optional<Keep> old = find(current, prefix);
            if (old.isPresent() && (old.get().isAppendOnly() || !appendOnly)) {
                tell("that prefix is " + (old.get().isAppendOnly() ? "append-only" : "kept") + " already");
                return current;
            }
            tell(
                    "if any of your programs use the first release's jars, upgrade them: those cannot write kept keys, or read a"
                            + " cluster.conf or client.conf that is made while any are kept");
            if (target.table != null) {
                tell(
                        "this covers the table's rows and not its definition; keep its database too, so that a table put in its place shows in the history");
            }
            List<Keep> keeps = without(current, prefix);
            keeps.add(new Keep(prefix, appendOnly));
            return owner.revise(current, keeps, withOwnGrantToPrune(current.clients()));
        }

        /** The home's own client gets that grant only now, since a released jar could not read a file that had it. */
        private List<ClientEntry> withOwnGrantToPrune(List<ClientEntry> clients) throws IOException {
            if (!Files.exists(home().clientConfig())) {
                return clients;
            }
            PublicKey own = Secrets.readClientConfig(home()).key().publicKey();
            return clients.stream()
                    .map(client -> client.key().equals(own) ? Owner.withGrantToPrune(client) : client)
                    .toList();
        }
    }

    @Command(
            name = "remove",
            description = "Stop keeping a prefix, and drop its history unless a shorter prefix keeps it.")
    static final class Remove extends ClusterFileChange {
        @Mixin
        KeptPrefix target = new KeptPrefix();

        @Option(
                names = "--append-only",
                description = "Only let its keys be changed again, and go on keeping their history.")
        boolean appendOnly;

        @Override
        ClusterFile revise(Owner owner, ClusterFile current) {
            byte[] prefix = asListed(current, target.resolve(() -> flags.builder(home())));
            if (find(current, prefix).isEmpty()) {
                throw new IllegalArgumentException(
                        "'" + Text.escape(prefix) + "' is not a kept prefix; see 'tally keep list'");
            }
            List<Keep> keeps = without(current, prefix);
            if (appendOnly) {
                keeps.add(new Keep(prefix, false));
            }
            keeps.stream()
                    .filter(keep -> keep.covers(prefix) && (keep.isAppendOnly() || !appendOnly))
                    .forEach(keep -> tell("those keys stay " + (keep.isAppendOnly() ? "append-only" : "kept")
                            + " under '" + Text.escape(keep.prefix()) + "'"));
            if (keeps.stream().noneMatch(keep -> keep.covers(prefix))) {
                tell("the history under that prefix is being dropped for good, and keeping it again starts a new one");
            }
            return owner.revise(current, keeps, current.clients());
        }

        /** A prefix that cannot be typed, such as that of a dropped table, is named as {@code keep list} prints it. */
        private static byte[] asListed(ClusterFile cluster, byte[] given) {
            return find(cluster, given)
                    .or(() -> cluster.keeps().stream()
                            .filter(keep -> Text.escape(keep.prefix()).equals(new String(given, UTF_8)))
                            .findAny())
                    .map(Keep::prefix)
                    .orElse(given);
        }
    }

    @Command(
            name = "list",
            description = "Print the kept prefixes in the home's cluster.conf, each with 'history' or 'append-only'.")
    static final class ListKept extends Subcommand {
        @Override
        protected int run() throws IOException {
            for (Keep keep : home().readClusterFile().keeps()) {
                println(Text.escape(keep.prefix()) + (keep.isAppendOnly() ? "\tappend-only" : "\thistory"));
            }
            return Exit.DONE;
        }
    }

    @Command(
            name = "prune",
            description = {
                "Drop a kept prefix's history before a time, for good. It needs a grant to prune, and no owner's key.",
                "Current values stay. Those written before then, append-only ones too, lose their time and client."
            })
    static final class Prune extends ClientCommand {
        @Mixin
        KeptPrefix target = new KeptPrefix();

        @Option(
                names = "--before",
                paramLabel = "TIME",
                required = true,
                description = "Each key keeps the value that it had then, and every later write.")
        Instant before = Instant.EPOCH;

        @Override
        protected int run(Tallystick client) {
            byte[] prefix = target.resolve(() -> flags.builder(home()));
            try (var ticker = new Ticker(terminal(), "dropping the past")) {
                client.ledger().prune(prefix, before);
            }
            tell(
                    "the history before " + Text.time(before)
                            + " is gone, with the times and clients of those writes; the next checkpoint frees its disk, and 'tally checkpoint' takes one now");
            return Exit.DONE;
        }
    }
}
