package io.tallystick.protocol.cluster;

import io.tallystick.protocol.bytes.MalformedException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Where a node may be found. It is only ever a hint: whoever answers there must still prove what it is. */
public final class Address {
    private final String host;
    private final int port;

    public Address(String host, int port) {
        if (!host.matches("[A-Za-z0-9._:%-]{1,255}") || port < 0 || port > 0xffff) {
            throw new MalformedException("an address is a host's name or IP address, and a port of at most 65535");
        }
        this.host = host;
        this.port = port;
    }

    public String host() {
        return host;
    }

    public int port() {
        return port;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Address && host.equals(((Address) other).host) && port == ((Address) other).port;
    }

    @Override
    public int hashCode() {
        return Objects.hash(host, port);
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
