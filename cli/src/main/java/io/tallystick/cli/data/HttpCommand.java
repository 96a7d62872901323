package io.tallystick.cli.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.cli.common.Arguments;
import io.tallystick.cli.common.ClientFlags;
import io.tallystick.cli.common.Subcommand;
import io.tallystick.cli.common.TlsFlags;
import io.tallystick.client.Tallystick;
import io.tallystick.http.HttpFrontEnd;
import io.tallystick.http.HttpOptions;
import io.tallystick.shard.DurableFiles;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "http",
        description = {
            "Speak HTTP and JSON to applications, and the verified protocol to the store, until signalled.",
            "It is trusted, so run it beside the application. Prints a line starting 'ready'."
        })
public final class HttpCommand extends Subcommand {
    private static final String TOKEN_VARIABLE = "TALLY_HTTP_TOKEN";
    private static final String TOKEN_FILE = "http.token";
    private static final int TOKEN_BYTES = 32;
    private static final int GUESSABLE_BELOW = 16;
    private static final int TOKEN_FILE_BYTES = 8 << 10;

    /** The most that a JDBC URL takes. */
    private static final long MAX_TIMEOUT_SECONDS = 999_999;

    @CommandLine.Mixin
    ClientFlags flags = new ClientFlags();

    @CommandLine.Mixin
    TlsFlags tlsFlags = new TlsFlags();

    @Option(names = "--port", paramLabel = "N", description = "Default: 7480. With 0 a free one is picked.")
    int port = 7480;

    @Option(names = "--bind", paramLabel = "HOST", description = "The address to listen on. Default: 127.0.0.1.")
    String bind = "127.0.0.1";

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description = "Its first line is the token that every request must show. Default: " + TOKEN_VARIABLE
                    + ", or else " + TOKEN_FILE + " beside the client's configuration, which is made if it is missing.")
    @Nullable
    Path tokenFile;

    @Override
    protected int run() throws IOException {
        Optional<HttpOptions.Tls> tls = tlsFlags.files(HttpOptions.Tls::new);
        var address = new InetSocketAddress(Arguments.bind(bind), Arguments.port("--port", port));
        Tallystick.Builder client = flags.builder(home());
        String token = token();
        HttpFrontEnd frontEnd = HttpFrontEnd.start(
                new HttpOptions(client, jdbcUrl(), flags.timeout, address, token, tls, HttpOptions.USUAL_PATIENCE));
        stopOnSignal(frontEnd);
        if (token.length() < GUESSABLE_BELOW) {
            tell("warning: so short a token can be guessed; make one with 'openssl rand -hex 32'");
        }
        if (tls.isEmpty() && !address.getAddress().isLoopbackAddress()) {
            tell(
                    "warning: without TLS, anyone on the network can take the token and forge answers; give --tls-cert and --tls-key");
        }
        String host = bind.contains(":") && !bind.startsWith("[") ? "[" + bind + "]" : bind;
        terminal()
                .announce("ready on " + (tls.isPresent() ? "https" : "http") + "://" + host + ":"
                        + frontEnd.address().getPort());
        return new CompletableFuture<Integer>().join();
    }

    private String jdbcUrl() {
        String config = flags.configPath(home()).toString();
        if (config.contains("?")) {
            throw new IllegalArgumentException("JDBC cannot name " + config + ", whose path has a '?'; move it");
        }
        Optional<String> state = flags.stateFile(home()).map(file -> String.valueOf(file.getFileName()));
        if (state.filter(name -> name.contains("&")).isPresent()) {
            throw new IllegalArgumentException(
                    "JDBC cannot name the state file of " + config + ", whose name has a '&'; rename it");
        }
        long seconds = Math.max(
                1, Math.min(MAX_TIMEOUT_SECONDS, flags.timeout.plusMillis(999).toSeconds()));
        Optional<InetSocketAddress> server = Optional.ofNullable(flags.address).map(Arguments::address);
        return "jdbc:tally:" + config + "?timeout=" + seconds
                + state.map(name -> "&state=" + name).orElse("")
                + server.map(at -> "&address=" + at.getHostString() + ":" + at.getPort())
                        .orElse("");
    }

    private String token() throws IOException {
        if (tokenFile != null) {
            return readToken(tokenFile);
        }
        String named = System.getenv(TOKEN_VARIABLE);
        if (named != null && !named.isEmpty()) {
            return named;
        }
        Path file = flags.configPath(home()).resolveSibling(TOKEN_FILE).toAbsolutePath();
        if (!Files.exists(file)) {
            byte[] secret = new byte[TOKEN_BYTES];
            new SecureRandom().nextBytes(secret);
            DurableFiles.replace(file, (HexFormat.of().formatHex(secret) + "\n").getBytes(UTF_8), true);
        }
        tell("requests must show the token in " + file);
        return readToken(file);
    }

    private static String readToken(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            String line = new String(in.readNBytes(TOKEN_FILE_BYTES), UTF_8)
                    .replace("\ufeff", "")
                    .lines()
                    .findFirst()
                    .orElse("")
                    .strip();
            if (line.isEmpty()) {
                throw new IllegalArgumentException(file + " has no token on its first line; put one there");
            }
            return line;
        }
    }
}
