package io.tallystick.node.verifier;

import static java.util.Objects.requireNonNull;

import io.tallystick.enclave.trust.TrustDirectory;
import io.tallystick.node.home.Home;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.Placement;
import io.tallystick.protocol.verifier.VerifierPort;
import java.io.IOException;
import java.nio.file.NoSuchFileException;

/** The link to a trusted side in this JVM. */
final class EmbeddedLink implements TrustedSideLink {
    private final TrustDirectory directory;

    EmbeddedLink(Home home, ClusterFile cluster) throws IOException {
        directory = home.isClusterNode() ? new TrustDirectory(home.trust(), Placement.EMBEDDED) : openSingle(home);
        // A verifier with another cluster's secret would raise a false alarm.
        if (!directory.side().recognizes(cluster)) {
            directory.close();
            throw home.mixedClusters();
        }
    }

    /** The home's lock already keeps others out, so a single server writes nothing in the directory but its counter. */
    private static TrustDirectory openSingle(Home home) throws IOException {
        try {
            return new TrustDirectory(home.trust(), Placement.EMBEDDED, () -> {});
        } catch (TrustDirectory.UnusableFileException e) {
            Exception cause = (Exception) requireNonNull(e.getCause());
            if (cause instanceof IOException failure && !(cause instanceof NoSuchFileException)) {
                throw failure;
            }
            throw Home.unusable(e.file, cause);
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
