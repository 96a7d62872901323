package io.tallystick.node.verifier;

import io.tallystick.enclave.trust.TrustDirectory;
import io.tallystick.node.home.Home;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.Placement;
import io.tallystick.protocol.verifier.VerifierPort;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;

/** The link to a trusted side in this JVM. */
final class EmbeddedLink implements TrustedSideLink {
    private final TrustDirectory directory;

    EmbeddedLink(Home home, ClusterFile cluster) throws IOException {
        if (!Files.exists(home.trust()) && !home.isClusterNode()) {
            throw Home.unusable(
                    home.secretFile(), new NoSuchFileException(home.trust().toString()));
        }
        try {
            directory = new TrustDirectory(home.trust(), Placement.EMBEDDED);
        } catch (TrustDirectory.UnusableFileException e) {
            if (!home.isClusterNode()
                    && e.getCause() instanceof Exception cause
                    && (cause instanceof NoSuchFileException || cause instanceof MalformedException)) {
                throw Home.unusable(e.file, cause);
            }
            throw e;
        }
        // A verifier with another cluster's secret would raise a false alarm.
        if (!directory.side().recognizes(cluster)) {
            directory.close();
            throw home.mixedClusters();
        }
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
