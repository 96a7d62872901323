package io.tallystick.redis;

import io.tallystick.client.Mode;
import io.tallystick.client.Tallystick;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * How a gateway runs.
 *
 * @param client gives a new builder for each store client that the gateway opens
 * @param clock decides when keys expire
 */
public record GatewayOptions(
        Supplier<Tallystick.Builder> client,
        Mode mode,
        InetSocketAddress address,
        Optional<String> password,
        Optional<Tls> tls,
        Clock clock) {

    /** PEM files: a certificate with its chain, and its key in PKCS #8. */
    public record Tls(Path certificate, Path key) {}
}
