package io.tallystick.bench.engine;

import io.tallystick.enclave.counter.Endorser;
import io.tallystick.owner.Owner;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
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
        Topology topology = Topology.first(secret, Placement.EMBEDDED, 1, List.of(endorser.publicKey()));
        ClusterFile file = ClusterFile.sign(owner, 1, topology, List.of(Owner.administrator("bench", client)));
        return new BenchCluster(owner, client, secret, endorser, file);
    }
}
