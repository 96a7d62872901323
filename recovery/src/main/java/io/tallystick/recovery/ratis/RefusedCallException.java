package io.tallystick.recovery.ratis;

import io.tallystick.protocol.cluster.Address;
import java.io.IOException;

/** A node heard an {@link Rpc} call, and said why it does not answer it. */
public final class RefusedCallException extends IOException {
    private final String reason;

    RefusedCallException(Address address, String reason) {
        super(address + " says: " + reason);
        this.reason = reason;
    }

    /** In the node's own words. */
    public String reason() {
        return reason;
    }
}
