package io.tallystick.node.verifier;

import static java.util.Objects.requireNonNull;

import io.tallystick.enclave.trust.TrustDirectory;
import io.tallystick.node.home.Home;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.Placement;
import io.tallystick.protocol.enclave.Call;
import io.tallystick.protocol.enclave.Opening;
import io.tallystick.protocol.verifier.VerifierPort;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The link to a node's trusted side, which carries only byte arrays. Thread-safe. */
interface TrustedSideLink extends Closeable {
    /** Makes a {@link Call}. */
    byte[] call(byte[] request) throws IOException;

    VerifierPort newVerifier(int shard);

    /** The link to a trusted side in this JVM. */
    final class Embedded implements TrustedSideLink {
        private final TrustDirectory directory;

        Embedded(Home home, ClusterFile cluster) throws IOException {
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

    /** The link to a trusted side in another process, which may restart. An unreachable process counts as an outage. */
    final class Remote implements TrustedSideLink {
        private final Supplier<Address> address;
        private @Nullable Wire calls;

        Remote(Supplier<Address> address) {
            this.address = address;
        }

        @Override
        public synchronized byte[] call(byte[] request) {
            Wire wire = calls == null || calls.isClosed() ? new Wire(address.get(), Opening.CALLS) : calls;
            calls = wire;
            wire.send(request, request.length);
            return wire.receive();
        }

        @Override
        public VerifierPort newVerifier(int shard) {
            return new RemoteVerifier(address.get(), shard);
        }

        @Override
        public synchronized void close() {
            if (calls != null) {
                calls.close();
            }
        }
    }
}
