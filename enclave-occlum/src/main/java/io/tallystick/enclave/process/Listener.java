package io.tallystick.enclave.process;

import io.tallystick.enclave.side.TrustedSide;
import io.tallystick.protocol.bytes.MalformedException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Starts an {@link EnclaveServer} at an address that was given as text, and says so. */
final class Listener {
    static final String DEFAULT = "127.0.0.1:7422";

    private Listener() {}

    static void serve(TrustedSide side, String address, int connections) throws IOException {
        Matcher match = Pattern.compile("\\[?(\\S+?)]?:([0-9]{1,5})").matcher(address);
        if (!match.matches() || Integer.parseInt(match.group(2)) > 0xffff) {
            throw new MalformedException("the address to listen on must be like " + DEFAULT);
        }
        try (var server = new EnclaveServer(
                side, new InetSocketAddress(match.group(1), Integer.parseInt(match.group(2))), connections)) {
            System.out.println("ready on " + match.group(1) + ":" + server.port());
            server.run();
        } catch (IOException e) {
            throw new IOException(
                    "cannot listen on " + address + " (" + e.getMessage() + "); choose another address", e);
        }
    }
}
