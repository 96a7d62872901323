package io.tallystick.node.verifier;

import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.enclave.Opening;
import io.tallystick.protocol.verifier.VerifierPort;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The link to a trusted side in another process, which may restart. An unreachable process counts as an outage. */
final class RemoteLink implements TrustedSideLink {
    private final Supplier<Address> address;
    private @Nullable Wire calls;

    RemoteLink(Supplier<Address> address) {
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
