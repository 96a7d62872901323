package io.tallystick.node.trust;

import io.tallystick.enclave.trust.TrustDirectory;
import io.tallystick.protocol.cluster.Placement;
import io.tallystick.protocol.verifier.VerifierPort;
import java.io.IOException;
import java.nio.file.Path;

/** To a trusted side in this JVM. */
final class EmbeddedLink implements TrustLink {
    private final TrustDirectory directory;

    EmbeddedLink(Path trust) throws IOException {
        directory = new TrustDirectory(trust, Placement.EMBEDDED);
    }

    @Override
    public byte[] call(byte[] request) throws IOException {
        return directory.side().call(request);
    }

    @Override
    public VerifierPort newVerifier(int shard) {
        return directory.side().newVerifier(shard);
    }

    @Override
    public void close() throws IOException {
        directory.close();
    }
}
