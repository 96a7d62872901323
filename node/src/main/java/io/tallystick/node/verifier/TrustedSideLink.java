package io.tallystick.node.verifier;

import io.tallystick.protocol.enclave.Call;
import io.tallystick.protocol.verifier.VerifierPort;
import java.io.Closeable;
import java.io.IOException;

/** The way to a node's trusted side, bytes in and bytes out. Thread-safe. */
interface TrustedSideLink extends Closeable {
    /** Makes a {@link Call}. */
    byte[] call(byte[] request) throws IOException;

    VerifierPort newVerifier(int shard);
}
