package io.tallystick.cli.data;

import io.tallystick.cli.common.Arguments;
import io.tallystick.cli.common.ClientCommand;
import io.tallystick.cli.common.Exit;
import io.tallystick.cli.common.Subcommand;
import io.tallystick.cli.common.Ticker;
import io.tallystick.client.Range;
import io.tallystick.client.Tallystick;
import io.tallystick.client.secrecy.DataKeys;
import io.tallystick.node.home.ExclusiveLock;
import io.tallystick.node.home.Home;
import io.tallystick.owner.Secrets;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.DataKeyName;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands on a client's data key. Only {@code reencrypt} talks to a server. */
@Command(
        name = "data-key",
        description = "Encrypt this client's values, so that no server can read them.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            DataKeyCommands.Create.class,
            DataKeyCommands.Use.class,
            DataKeyCommands.Rotate.class,
            DataKeyCommands.Reencrypt.class
        })
public final class DataKeyCommands {
    abstract static class OnConfig extends Subcommand {
        @Option(
                names = "--config",
                paramLabel = "FILE",
                description = "The client's configuration. Default: client.conf in the home.")
        @Nullable
        Path config;

        final Path configPath() {
            return config != null ? config : home().clientConfig();
        }

        final ClientConfig read() throws IOException {
            return Home.parse(configPath(), ClientConfig::parse);
        }

        /** A file beside the configuration is named without its directory, so that the two can be moved together. */
        final ClientConfig configWithKeyFile(Path file, DataKeys keys) throws IOException {
            if (keys.hidesKeys()
                    && config == null
                    && Files.exists(home().clusterFile())
                    && home().readClusterFile().keeps().stream().anyMatch(keep -> keep.prefix().length > 0)) {
                throw new IllegalArgumentException(
                        "hidden keys would not fall under the prefixes that this store keeps; do not hide keys, or keep only the empty prefix");
            }
            Path absolute = file.toAbsolutePath().normalize();
            Path configFile = configPath().toAbsolutePath().normalize();
            boolean beside = Objects.equals(absolute.getParent(), configFile.getParent());
            return read().with(new DataKeyName((beside ? absolute.getFileName() : absolute).toString(), keys.id()));
        }
    }

    @Command(name = "create", description = "Make a data key file, and have the client use it.")
    static final class Create extends OnConfig {
        @Parameters(paramLabel = "FILE")
        Path file = Path.of("");

        @Option(names = "--hide-keys", description = "Hide keys too. There are then no scans, and no grants by prefix.")
        boolean hideKeys;

        @Override
        protected int run() throws IOException {
            if (Files.exists(file)) {
                throw new IllegalArgumentException(
                        file + " exists and may hold a key; choose another file, or run 'tally data-key use'");
            }
            if (read().dataKey().isPresent()) {
                throw new IllegalArgumentException(configPath() + " has a data key, and its values would be unreadable"
                        + " under another; run 'tally data-key rotate'");
            }
            DataKeys keys = DataKeys.generate(hideKeys, new SecureRandom());
            ClientConfig named = configWithKeyFile(file, keys);
            Secrets.write(file, keys.revealText());
            Secrets.write(configPath(), named.revealText());
            tell("keep a copy of " + file
                    + " away from the servers: without it, nobody can read what this client now writes");
            if (hideKeys) {
                tell("this client no longer finds the keys that were stored before");
            }
            return Exit.DONE;
        }
    }

    @Command(name = "use", description = "Have the client use a data key file that exists.")
    static final class Use extends OnConfig {
        @Parameters(paramLabel = "FILE")
        Path file = Path.of("");

        @Override
        protected int run() throws IOException {
            ClientConfig named = configWithKeyFile(file, DataKeys.read(file));
            Secrets.write(configPath(), named.revealText());
            return Exit.DONE;
        }
    }

    @Command(
            name = "rotate",
            description = "Add a new key to the client's data key file. Values under the old ones stay readable.")
    static final class Rotate extends OnConfig {
        @Override
        protected int run() throws IOException {
            DataKeyName name = read().dataKey()
                    .orElseThrow(() -> new IllegalArgumentException(
                            configPath() + " names no data key; run 'tally data-key create FILE'"));
            Path named = configPath().resolveSibling(name.path());
            // A link's target is replaced, not the link. The lock stops two rotations from losing a key.
            Path file = Files.exists(named) ? named.toRealPath() : named;
            DataKeys.read(file);
            try (Closeable lock = ExclusiveLock.take(
                    file.resolveSibling(file.getFileName() + ".lock"), file + " is being rotated; try again")) {
                DataKeys keys = DataKeys.read(file).rotated(new SecureRandom());
                Secrets.write(file, keys.revealText());
                tell(file + " now has " + keys.size()
                        + " keys; copy it to every client that reads these values, and to your safe copy");
            }
            return Exit.DONE;
        }
    }

    @Command(
            name = "reencrypt",
            description = "Put every value under the newest data key, and print how many were not.")
    static final class Reencrypt extends ClientCommand {
        @Option(names = "--prefix", paramLabel = "P", description = "Only the keys that start with this.")
        String prefix = "";

        @Override
        protected int run(Tallystick client) throws IOException {
            long changed;
            try (var ticker = new Ticker(terminal(), "encrypting")) {
                changed = whenFinal(client, client.reencrypt(Range.prefix(Arguments.bytes(prefix))));
            }
            println(Long.toString(changed));
            return Exit.DONE;
        }
    }
}
