package io.tallystick.client;

import io.tallystick.protocol.channel.Hello;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.Contact;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.crypto.Keys;
import io.tallystick.protocol.crypto.SigningKey;
import java.security.SecureRandom;
import java.time.Duration;

/** A client's signing key, the cluster file that it trusts, and its settings. */
record ClientContext(
        SigningKey key,
        byte[] instance,
        ClusterFile cluster,
        Contact contact,
        Mode mode,
        Duration timeout,
        SecureRandom random) {
    /** For a second channel to a shard, which the verifier takes for another running client's, and whose results are all final. */
    ClientContext forCommits() {
        return new ClientContext(
                key, Keys.random(random, Hello.INSTANCE_BYTES), cluster, contact, Mode.ONLINE, timeout, random);
    }

    Topology topology() {
        return cluster.topology();
    }
}
