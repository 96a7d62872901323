package io.tallystick.cli.common;

import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.BiFunction;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How a front end is told to serve TLS. */
public final class TlsFlags {
    @Option(names = "--tls-cert", paramLabel = "FILE", description = "Serve TLS with this PEM certificate.")
    @Nullable
    Path certificate;

    @Option(names = "--tls-key", paramLabel = "FILE", description = "That certificate's PEM key.")
    @Nullable
    Path key;

    /** Combines the certificate with its key, or is empty if TLS was not asked for. */
    public <T> Optional<T> files(BiFunction<Path, Path, T> combine) {
        if ((certificate == null) != (key == null)) {
            throw new IllegalArgumentException("--tls-cert and --tls-key go together; give both");
        }
        if (certificate == null || key == null) {
            return Optional.empty();
        }
        requirePair(certificate, key);
        return Optional.of(combine.apply(certificate, key));
    }

    /** Netty takes any key with any certificate, and only a handshake shows that they do not belong together. This one is made in memory. */
    private static void requirePair(Path certificate, Path key) {
        EmbeddedChannel server;
        EmbeddedChannel client;
        try {
            server = speaking(SslContextBuilder.forServer(certificate.toFile(), key.toFile()));
            client = speaking(SslContextBuilder.forClient()
                    .trustManager(InsecureTrustManagerFactory.INSTANCE)
                    .endpointIdentificationAlgorithm(null));
        } catch (IllegalArgumentException | SSLException e) {
            throw new IllegalArgumentException(
                    "cannot serve TLS from " + certificate + " and " + key
                            + "; give a PEM certificate, and its PEM key with no passphrase",
                    e);
        }
        try {
            while (!client.outboundMessages().isEmpty()) {
                deliver(client, server);
                deliver(server, client);
            }
        } catch (DecoderException e) {
            throw new IllegalArgumentException(
                    key + " is not the key of the first certificate in " + certificate
                            + "; give the key that the certificate was issued for",
                    e);
        }
    }

    private static EmbeddedChannel speaking(SslContextBuilder tls) throws SSLException {
        return new EmbeddedChannel(tls.build().newHandler(UnpooledByteBufAllocator.DEFAULT));
    }

    private static void deliver(EmbeddedChannel from, EmbeddedChannel to) {
        while (!from.outboundMessages().isEmpty()) {
            to.writeInbound(from.<Object>readOutbound());
        }
    }
}
