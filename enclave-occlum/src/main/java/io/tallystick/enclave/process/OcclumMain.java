package io.tallystick.enclave.process;

import io.tallystick.enclave.side.TrustedSide;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.Objects;

/** The trusted process of the {@code occlum} placement. It reads no file and no argument, and cannot run without SGX. */
public final class OcclumMain {
    /** Well within the threads and open files that Occlum.json allows. */
    private static final int CONNECTIONS = 96;

    private OcclumMain() {}

    public static void main(String[] ignored) throws IOException {
        var device = new SgxDevice();
        // Fails now, rather than at the owner's first challenge, where there is no device.
        device.report();
        // On Linux and Occlum alike this reads /dev/urandom, which Occlum serves from the processor.
        var side = TrustedSide.inEnclave(Runtime.getRuntime().maxMemory(), new SecureRandom(), device);
        Listener.serve(side, Objects.requireNonNullElse(System.getenv("TALLY_LISTEN"), Listener.DEFAULT), CONNECTIONS);
    }
}
