package io.tallystick.cli;

import static java.util.Objects.requireNonNull;

import io.tallystick.client.Mode;
import io.tallystick.client.Result;
import io.tallystick.client.Tallystick;
import io.tallystick.node.SetupException;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * A command that talks to a server. It takes provisional results and verifies before it prints them; an online client
 * would make the server seal its warm cells for the sake of one request.
 */
abstract class ClientCommand extends Subcommand {
    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "The client's configuration. Default: client.conf in the home.")
    @Nullable
    Path config;

    @Option(
            names = "--address",
            paramLabel = "HOST:PORT",
            description = "Connect here, not to the address in the configuration.")
    @Nullable
    String address;

    @Option(names = "--timeout", paramLabel = "TIME", description = "How long each request may take. Default: 30s.")
    Duration timeout = Duration.ofSeconds(30);

    /** Returns the exit code. */
    abstract int run(Tallystick client) throws IOException;

    @Override
    int run() throws IOException {
        Tallystick client = open();
        try (Closeable closing = () -> quietAboutStateFile(client::close)) {
            return run(client);
        }
    }

    final Path configPath() {
        return config != null ? config : home().clientConfig();
    }

    /** Returns the result's value once it is final. */
    final <T> T whenFinal(Tallystick client, Result<T> result) {
        quietAboutStateFile(client::verify);
        return result.value();
    }

    private Tallystick open() throws IOException {
        Path path = configPath();
        if (!Files.exists(path) || Files.isDirectory(path)) {
            throw new SetupException("there is no client configuration at " + path
                    + "; run 'tally serve' to create a store, or point --home or --config at one");
        }
        Tallystick.Builder builder =
                Tallystick.builder(path).mode(Mode.DEFERRED).timeout(timeout);
        if (address != null) {
            InetSocketAddress target = Arguments.address(address);
            builder.address(target.getHostString(), target.getPort());
        }
        Path state = path.resolveSibling(path.getFileName().toString().replaceFirst("(\\.conf)?$", ".state"));
        if (Files.exists(state)
                || (Files.isRegularFile(path)
                        && Files.isWritable(
                                requireNonNull(state.toAbsolutePath().getParent())))) {
            builder.stateFile(state);
        }
        return builder.open();
    }

    /** The results are final by the time the state file is written, so failing to write it must not fail the command. */
    private void quietAboutStateFile(Runnable verification) {
        try {
            verification.run();
        } catch (UncheckedIOException e) {
            terminal().tell("warning: " + e.getMessage());
        }
    }
}
