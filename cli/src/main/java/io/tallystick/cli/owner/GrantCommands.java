package io.tallystick.cli.owner;

import static java.util.stream.Collectors.joining;

import io.tallystick.cli.common.Arguments;
import io.tallystick.cli.common.ClientCommand;
import io.tallystick.cli.common.Exit;
import io.tallystick.cli.common.Subcommand;
import io.tallystick.client.Tallystick;
import io.tallystick.node.home.TlsFiles;
import io.tallystick.owner.Owner;
import io.tallystick.owner.Secrets;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.ClientEntry;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.Contact;
import io.tallystick.protocol.cluster.Grant;
import io.tallystick.protocol.crypto.SigningKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The owner's commands on clients. Each signs the next cluster file, keeps it in the home, and puts it in force. */
@Command(
        name = "client",
        description = "Add, revoke and list clients. Changes need the owner's key and a running server.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            GrantCommands.Add.class,
            GrantCommands.Revoke.class,
            GrantCommands.Sync.class,
            GrantCommands.Update.class,
            GrantCommands.ListClients.class
        })
public final class GrantCommands {
    @Command(name = "add", description = "Make a key for a new client, grant it access, and write its configuration.")
    static final class Add extends ClusterFileChange {
        @Parameters(paramLabel = "NAME")
        String name = "";

        @Option(
                names = "--read",
                paramLabel = "PREFIX",
                description = "Let it read the keys that start with this; '' for all. May be repeated.")
        List<String> reads = new ArrayList<>();

        @Option(names = "--write", paramLabel = "PREFIX", description = "Let it read and write them. May be repeated.")
        List<String> writes = new ArrayList<>();

        @Option(
                names = "--prune",
                paramLabel = "PREFIX",
                description = "Let it drop their history, with 'tally keep prune'. May be repeated.")
        List<String> prunes = new ArrayList<>();

        @Option(
                names = "--out",
                paramLabel = "FILE",
                description = "Where to write its configuration. Default: NAME.conf.")
        @Nullable
        Path out;

        @Override
        ClusterFile revise(Owner owner, ClusterFile current) throws IOException {
            var grants = new ArrayList<Grant>();
            reads.forEach(prefix -> grants.add(new Grant(false, Arguments.bytes(prefix))));
            writes.forEach(prefix -> grants.add(new Grant(true, Arguments.bytes(prefix))));
            prunes.forEach(prefix -> grants.add(Grant.toPrune(Arguments.bytes(prefix))));
            if (grants.isEmpty()) {
                throw new IllegalArgumentException(
                        "give the client at least one --read or --write prefix, or one to --prune");
            }
            if (current.clients().stream().anyMatch(client -> client.name().equals(name))) {
                throw new IllegalArgumentException(
                        "there is already a client '" + name + "'; revoke it, or choose another name");
            }
            SigningKey key = SigningKey.generate(new SecureRandom());
            var clients = new ArrayList<>(current.clients());
            clients.add(new ClientEntry(name, key.publicKey(), grants));
            ClusterFile next = owner.revise(current, clients);

            Path file = out != null ? out : Path.of(name + ".conf");
            if (Files.exists(file)) {
                throw new IllegalArgumentException(file + " exists and may hold a key; choose another --out");
            }
            ClientConfig own = ownConfig();
            Secrets.write(file, new ClientConfig(key, own.contact(), next).revealText());
            if (own.dataKey().isPresent()) {
                tell("the new client has no data key, and writes in the clear until you run"
                        + " 'tally data-key use --config " + file + " FILE'");
            }
            println(file.toString());
            return next;
        }
    }

    @Command(name = "revoke", description = "Take away a client's access, also on connections that it has open.")
    static final class Revoke extends ClusterFileChange {
        @Parameters(paramLabel = "NAME")
        String name = "";

        @Override
        ClusterFile revise(Owner owner, ClusterFile current) throws IOException {
            ClientEntry revoked = current.clients().stream()
                    .filter(client -> client.name().equals(name))
                    .findAny()
                    .orElseThrow(() ->
                            new IllegalArgumentException("there is no client '" + name + "'; see 'tally client list'"));
            if (revoked.key().equals(ownConfig().key().publicKey())) {
                throw new IllegalArgumentException("this command is connected as '" + name
                        + "'; add another client, and run it again with that one's --config");
            }
            var clients = new ArrayList<>(current.clients());
            clients.remove(revoked);
            return owner.revise(current, clients);
        }
    }

    @Command(
            name = "sync",
            description = "Put the home's cluster.conf in force on every shard, to finish an interrupted change.")
    static final class Sync extends ClientCommand {
        @Override
        protected int run(Tallystick client) throws IOException {
            ClusterFile cluster = home().readClusterFile();
            whenFinal(client, client.updateClusterFile(cluster.bytes()));
            tell("version " + cluster.version() + " of the cluster file is in force");
            return Exit.DONE;
        }
    }

    @Command(
            name = "update",
            description =
                    "Put the home's cluster.conf, and a cluster's addresses, into a client's configuration. It then accepts a new generation.")
    static final class Update extends Subcommand {
        @Parameters(paramLabel = "FILE", description = "The client's configuration.")
        Path file = Path.of("");

        @Option(names = "--cluster", paramLabel = "FILE", description = "Take this cluster file instead.")
        @Nullable
        Path source;

        @Override
        protected int run() throws IOException {
            ClientConfig old = ClientConfig.parse(Files.readString(file));
            ClusterFile cluster =
                    source == null ? home().readClusterFile() : ClusterFile.parse(Files.readAllBytes(source));
            if (!cluster.supersedes(old.cluster())
                    && !cluster.text().equals(old.cluster().text())) {
                throw new IllegalArgumentException("that cluster file is older than the one in " + file
                        + ", or is another cluster's; get the newest from the owner");
            }
            Contact contact = source == null ? contactFor(old) : old.contact();
            Secrets.write(file, old.with(contact, cluster).revealText());
            tell(file + " has version " + cluster.version() + " of the cluster file, of generation "
                    + cluster.topology().generation());
            if (cluster.topology().hasOtherKeysThan(old.cluster().topology())) {
                tell("the shards' keys have changed, as they do when the owner gives the store a new secret");
                if (contact.usesTls()
                        && Arrays.equals(contact.authority(), old.contact().authority())) {
                    tell(
                            "its TLS authority changes too; run this again in the server's home once it has started, or copy the 'tls' line from the owner's client.conf");
                }
            }
            return Exit.DONE;
        }

        /** A cluster's nodes come and go, while a single server's address may have been set for this client. */
        private Contact contactFor(ClientConfig old) throws IOException {
            if (home().isClusterOwners()) {
                return Secrets.readClientConfig(home()).contact();
            }
            return old.contact().usesTls() && TlsFiles.exist(home().tls())
                    ? old.contact().trusting(TlsFiles.authorityOf(Optional.of(TlsFiles.read(home().tls()))))
                    : old.contact();
        }
    }

    @Command(name = "list", description = "Print the clients in the home's cluster.conf, and their grants.")
    static final class ListClients extends Subcommand {
        @Override
        protected int run() throws IOException {
            for (ClientEntry client : home().readClusterFile().clients()) {
                println(client.name() + "\t"
                        + client.grants().stream().map(Grant::toString).collect(joining(" ")));
            }
            return Exit.DONE;
        }
    }
}
