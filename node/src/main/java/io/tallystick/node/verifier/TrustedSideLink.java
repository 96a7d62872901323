package io.tallystick.node.verifier;

import io.tallystick.protocol.enclave.Call;
import io.tallystick.protocol.verifier.VerifierPort;
import java.io.Closeable;
import java.io.IOException;

/** The link to a node's trusted side, which carries only byte arrays. Thread-safe. */
interface TrustedSideLink extends Closeable {
    /** Makes a {@link Call}. */
    byte[] call(byte[] request) throws IOException;

    VerifierPort newVerifier(int shard);
}
