package io.tallystick.owner.cluster;

import io.tallystick.node.home.SetupException;
import io.tallystick.node.net.Server;
import io.tallystick.node.peer.NodeInfo;
import io.tallystick.node.runner.NodeOptions;
import io.tallystick.protocol.cluster.Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Where a node is to run, as its owner names it. */
public record Host(Address client, Address peer) {
    private static final Pattern FORM =
            Pattern.compile("(?:\\[([0-9A-Fa-f:.]+)]|([A-Za-z0-9][A-Za-z0-9.-]*))(?::([0-9]{1,5})(?::([0-9]{1,5}))?)?");

    /** The range is below Linux's ephemeral ports, since an outgoing connection could take a stopped node's port. */
    private static final int LOCAL_PORTS_FROM = 20_000;

    private static final int LOCAL_PORTS_TO = 32_000;

    /** Reads {@code HOST[:PORT[:PEERPORT]]}. The peers' port is the one after the clients', unless it is given. */
    public static Host parse(String text) {
        Matcher match = FORM.matcher(text);
        if (match.matches() && text.length() < 256) {
            String host = Objects.requireNonNullElse(match.group(1), match.group(2));
            int port = match.group(3) == null ? NodeOptions.DEFAULT_PORT : Integer.parseInt(match.group(3));
            int peerPort = match.group(4) == null ? port + 1 : Integer.parseInt(match.group(4));
            if (Math.min(port, peerPort) > 0 && Math.max(port, peerPort) <= 0xffff && port != peerPort) {
                return new Host(new Address(host, port), new Address(host, peerPort));
            }
        }
        throw new IllegalArgumentException(
                "'" + text + "' is not a host such as db1.example.com, 10.0.0.1:7420 or [::1]:7420:7421");
    }

    /** Pairs of ports on this machine that are free now. */
    public static List<Host> local(int count) {
        int[] ports = new SecureRandom()
                .ints(LOCAL_PORTS_FROM / 2, LOCAL_PORTS_TO / 2)
                .limit(LOCAL_PORTS_TO)
                .distinct()
                .map(half -> 2 * half)
                .filter(port -> isFree(port) && isFree(port + 1))
                .limit(count)
                .toArray();
        if (ports.length < count) {
            throw new SetupException("too few ports from " + LOCAL_PORTS_FROM + " to " + LOCAL_PORTS_TO
                    + " are free; use 'tally cluster create' to name others");
        }
        return IntStream.of(ports)
                .sorted()
                .mapToObj(port -> parse("127.0.0.1:" + port))
                .toList();
    }

    private static boolean isFree(int port) {
        try {
            Server.requireFree(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            return true;
        } catch (SetupException inUse) {
            return false;
        }
    }

    public static Host of(NodeInfo nodeInfo) {
        return new Host(nodeInfo.client(), nodeInfo.peer());
    }

    /** Judges by the name alone, since the owner's machine may resolve other names differently from the nodes. */
    public boolean isLoopback() {
        return client.host().matches("localhost|::1|127(\\.[0-9]{1,3}){3}");
    }

    static void requireDistinct(List<Host> hosts) {
        var seen = new HashSet<Address>();
        for (Host host : hosts) {
            for (Address address : List.of(host.client, host.peer)) {
                if (!seen.add(address)) {
                    throw new IllegalArgumentException("two nodes would listen on " + address
                            + "; each needs two ports, by default PORT and the one after it");
                }
            }
        }
    }
}
