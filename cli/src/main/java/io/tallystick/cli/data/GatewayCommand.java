package io.tallystick.cli.data;

import io.tallystick.cli.common.Arguments;
import io.tallystick.cli.common.ClientFlags;
import io.tallystick.cli.common.Subcommand;
import io.tallystick.cli.common.TlsFlags;
import io.tallystick.client.Mode;
import io.tallystick.redis.Gateway;
import io.tallystick.redis.GatewayOptions;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "gateway",
        description = {
            "Speak Redis to applications, and the verified protocol to the store, until signalled.",
            "It is trusted, so run it beside the application. Prints a line starting 'ready'."
        })
public final class GatewayCommand extends Subcommand {
    private static final String PASSWORD_VARIABLE = "TALLY_GATEWAY_PASSWORD";

    @CommandLine.Mixin
    ClientFlags flags = new ClientFlags();

    @Option(names = "--port", paramLabel = "N", description = "Default: 6379. With 0 a free one is picked.")
    int port = 6379;

    @Option(
            names = "--bind",
            paramLabel = "HOST",
            description = "The address to listen on. Default: 127.0.0.1. Any other needs a password.")
    String bind = "127.0.0.1";

    @Option(names = "--deferred", description = "Reply before results are final. WAIT then verifies them.")
    boolean deferred;

    @Option(
            names = "--password-file",
            paramLabel = "FILE",
            description = "Its first line is the password that clients must give. Default: " + PASSWORD_VARIABLE + ".")
    @Nullable
    Path passwordFile;

    @CommandLine.Mixin
    TlsFlags tlsFlags = new TlsFlags();

    @Override
    protected int run() throws IOException {
        Optional<GatewayOptions.Tls> tls = tlsFlags.files(GatewayOptions.Tls::new);
        Mode mode = deferred ? Mode.DEFERRED : Mode.ONLINE;
        var address = new InetSocketAddress(Arguments.bind(bind), Arguments.port("--port", port));
        Gateway gateway = Gateway.start(
                new GatewayOptions(() -> flags.builder(home()), mode, address, password(), tls, Clock.systemUTC()));
        stopOnSignal(gateway);
        String replies = deferred ? "provisional" : "final";
        terminal().announce("ready on " + bind + ":" + gateway.address().getPort() + ", with " + replies + " replies");
        return new CompletableFuture<Integer>().join();
    }

    private Optional<String> password() throws IOException {
        if (passwordFile == null) {
            return Optional.ofNullable(System.getenv(PASSWORD_VARIABLE)).filter(text -> !text.isEmpty());
        }
        String line = Files.readString(passwordFile)
                .replace("\ufeff", "")
                .lines()
                .findFirst()
                .orElse("");
        if (line.isEmpty()) {
            throw new IllegalArgumentException(passwordFile + " has no password on its first line; put one there");
        }
        return Optional.of(line);
    }
}
