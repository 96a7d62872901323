package io.tallystick.protocol.cluster;

import io.tallystick.protocol.bytes.Lines;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/**
 * The part of a {@code client.conf} that says how to reach the store.
 *
 * <pre>
 * address HOST PORT          one for each node
 * replicated yes             if another node can take a shard over
 * tls CERTIFICATE            the authority that vouches for the nodes, as DER in Base64
 * </pre>
 */
public final class Contact {
    private final List<Address> addresses;
    private final boolean replicated;
    private final byte[] authority;

    /** With no bytes for {@code authority}, connections are not encrypted. */
    public Contact(List<Address> addresses, boolean replicated, byte[] authority) {
        this.addresses = List.copyOf(addresses);
        this.replicated = replicated;
        this.authority = authority.clone();
    }

    /** A single node, without TLS. */
    public static Contact plain(String host, int port) {
        return new Contact(List.of(new Address(host, port)), false, new byte[0]);
    }

    static Contact parse(Lines lines) {
        var addresses = new ArrayList<Address>();
        do {
            List<String> fields = lines.fields("address", 2);
            addresses.add(new Address(fields.get(0), lines.number(fields.get(1))));
        } while (lines.at("address"));
        boolean replicated = lines.at("replicated") && lines.take("replicated").equals("yes");
        return new Contact(addresses, replicated, lines.at("tls") ? lines.base64(lines.take("tls")) : new byte[0]);
    }

    public String text() {
        var text = new StringBuilder();
        addresses.forEach(address -> text.append("address " + address.host() + " " + address.port() + "\n"));
        text.append(replicated ? "replicated yes\n" : "");
        return text + (usesTls() ? "tls " + Base64.getEncoder().encodeToString(authority) + "\n" : "");
    }

    /** The same addresses, under this TLS authority. */
    public Contact trusting(byte[] newAuthority) {
        return new Contact(addresses, replicated, newAuthority);
    }

    public List<Address> addresses() {
        return addresses;
    }

    public boolean isReplicated() {
        return replicated;
    }

    public boolean usesTls() {
        return authority.length > 0;
    }

    public byte[] authority() {
        return authority.clone();
    }
}
