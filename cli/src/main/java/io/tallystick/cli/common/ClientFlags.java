package io.tallystick.cli.common;

import static java.util.Objects.requireNonNull;

import io.tallystick.client.Tallystick;
import io.tallystick.node.home.Home;
import io.tallystick.node.home.SetupException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How a command finds the store. */
public final class ClientFlags {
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
    public String address;

    @Option(names = "--timeout", paramLabel = "TIME", description = "How long each request may take. Default: 30s.")
    public Duration timeout = Duration.ofSeconds(30);

    public Path configPath(Home home) {
        return config != null ? config : home.clientConfig();
    }

    public Tallystick.Builder builder(Home home) {
        Path path = configPath(home);
        if (!Files.exists(path) || Files.isDirectory(path)) {
            throw new SetupException("there is no client configuration at " + path
                    + "; run 'tally serve' to create a store, or point --home or --config at one");
        }
        Tallystick.Builder builder = Tallystick.builder(path).timeout(timeout);
        if (address != null) {
            InetSocketAddress target = Arguments.address(address);
            builder.address(target.getHostString(), target.getPort());
        }
        stateFile(home).ifPresent(builder::stateFile);
        return builder;
    }

    /** The file beside the configuration, unless it is missing and cannot be made. */
    public Optional<Path> stateFile(Home home) {
        Path path = configPath(home);
        Path state = path.resolveSibling(path.getFileName().toString().replaceFirst("(\\.conf)?$", ".state"));
        Path directory = requireNonNull(state.toAbsolutePath().getParent());
        boolean usable = Files.exists(state) || (Files.isRegularFile(path) && Files.isWritable(directory));
        return usable ? Optional.of(state) : Optional.empty();
    }
}
