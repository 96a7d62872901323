package io.tallystick.node;

import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.cluster.Contact;
import io.tallystick.protocol.cluster.Placement;
import io.tallystick.recovery.ratis.Credentials;
import io.tallystick.shard.engine.Origin;
import java.io.IOException;

/** The steps of a single server's start that need secrets. Host code may not read those, so owner's code runs them. */
public interface LocalOwner {
    /** Writes a new store, except for its shards' start records. Returns the signer that authorizes those. */
    Origin.Signer createStore(int shards, Placement placement, Address address) throws IOException;

    /** Returns the server's TLS credentials, which are made on first use. */
    Credentials credentials() throws IOException;

    /** Writes the contact into the home's {@code client.conf}, which is how local clients find a port that was picked. */
    void announce(Contact contact) throws IOException;
}
