package io.tallystick.node;

import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.cluster.Contact;
import io.tallystick.protocol.cluster.Placement;
import io.tallystick.recovery.ratis.Credentials;
import io.tallystick.shard.engine.Origin;
import java.io.IOException;

/** What a single server needs done with secrets, which host code may not read. The owner's tools do it, in the same process. */
public interface LocalOwner {
    /** Writes a new store, all but its shards' first log records. The result signs for those. */
    Origin.Signer createStore(int shards, Placement placement, Address address) throws IOException;

    /** Returns the server's TLS credentials, which are made the first time that they are wanted. */
    Credentials credentials() throws IOException;

    /** Writes the contact into the home's {@code client.conf}, which is how local clients find a port that was picked. */
    void announce(Contact contact) throws IOException;
}
