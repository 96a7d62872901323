package io.tallystick.bench.engine;

import io.tallystick.enclave.counter.Endorser;
import io.tallystick.protocol.cluster.ClientEntry;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.cluster.Grant;
import io.tallystick.protocol.cluster.Placement;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.crypto.SigningKey;
import java.security.SecureRandom;
import java.util.List;

/** The keys and cluster file of a one-shard store that lives in memory. */
record BenchCluster(SigningKey owner, SigningKey client, ClusterSecret secret, Endorser endorser, ClusterFile file) {
    static BenchCluster create(SecureRandom random) {
        SigningKey owner = SigningKey.generate(random);
        SigningKey client = SigningKey.generate(random);
        ClusterSecret secret = ClusterSecret.generate(owner.publicKey(), random);
        var endorser = new Endorser(secret, Endorser.newState(1, random), state -> {});
        ClusterFile file = ClusterFile.sign(
                owner,
                1,
                Topology.first(secret, Placement.EMBEDDED, 1, List.of(endorser.publicKey())),
                List.of(new ClientEntry("bench", client.publicKey(), List.of(new Grant(true, new byte[0])))));
        return new BenchCluster(owner, client, secret, endorser, file);
    }
}
