package io.tallystick.tests.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.enclave.counter.Endorser;
import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.ClientEntry;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.cluster.Contact;
import io.tallystick.protocol.cluster.Grant;
import io.tallystick.protocol.cluster.Placement;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.crypto.Purpose;
import io.tallystick.protocol.crypto.SigningKey;
import io.tallystick.protocol.verifier.Genesis;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** A cluster's keys, file and endorsers, in memory. The client "admin" may do anything; "clerk" reads b and writes c. */
public final class TestCluster {
    public final SecureRandom random;
    public final SigningKey owner;
    public final SigningKey admin;
    public final SigningKey clerk;
    public final ClusterSecret secret;
    public final ClusterFile file;
    public final List<Endorser> endorsers = new ArrayList<>();
    /** What each endorser saved last. */
    public final List<byte[]> endorserStates = new ArrayList<>();

    public TestCluster(int shards, int endorserCount, long seed) {
        random = seeded(seed);
        owner = SigningKey.generate(random);
        admin = SigningKey.generate(random);
        clerk = SigningKey.generate(random);
        secret = ClusterSecret.generate(owner.publicKey(), random);
        for (int i = 0; i < endorserCount; i++) {
            endorserStates.add(Endorser.newState(shards, random));
            endorsers.add(restartEndorser(i));
        }
        var endorserKeys = endorsers.stream().map(Endorser::publicKey).toList();
        var clerkGrants = List.of(new Grant(false, bytes("b")), new Grant(true, bytes("c")));
        var clients = List.of(
                new ClientEntry("admin", admin.publicKey(), List.of(new Grant(true, bytes("")))),
                new ClientEntry("clerk", clerk.publicKey(), clerkGrants));
        file = ClusterFile.sign(owner, 1, Topology.first(secret, Placement.EMBEDDED, shards, endorserKeys), clients);
    }

    /** Repeatable, and so of no use outside a test. */
    public static SecureRandom seeded(long seed) {
        var source = new Random(seed);
        return new SecureRandom() {
            @Override
            public void nextBytes(byte[] bytes) {
                source.nextBytes(bytes);
            }
        };
    }

    public static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    /** An endorser that starts from what number {@code index} saved last. */
    public Endorser restartEndorser(int index) {
        return new Endorser(secret, endorserStates.get(index), state -> endorserStates.set(index, state));
    }

    public ClientConfig config(SigningKey client) {
        return new ClientConfig(client, Contact.plain("simulated", 0), file);
    }

    /** For nodes that are numbered by their ports. */
    public ClientConfig replicatedConfig(SigningKey client, int nodes) {
        List<Address> addresses = IntStream.range(0, nodes)
                .mapToObj(node -> new Address("simulated", node))
                .toList();
        return new ClientConfig(client, new Contact(addresses, true, new byte[0]), file);
    }

    /** The owner's signed permission to begin an empty shard. */
    public byte[] signGenesis(byte[] counterRequest) {
        return signGenesis(counterRequest, file, LogHead.start(file.bytes()));
    }

    public byte[] signGenesis(byte[] counterRequest, ClusterFile first, LogHead from) {
        return owner.sign(Purpose.GENESIS, Genesis.statement(counterRequest, first, from));
    }

    /** Replaces the endorsers with a new one, and returns the first cluster file of that generation. */
    public ClusterFile beginGeneration(int generation, List<ClientEntry> clients) {
        endorsers.clear();
        endorserStates.clear();
        endorserStates.add(Endorser.newState(file.topology().shards().size(), random));
        endorsers.add(restartEndorser(0));
        var endorserKeys = List.of(endorsers.get(0).publicKey());
        return ClusterFile.sign(owner, generation, file.topology().inGeneration(generation, endorserKeys), clients);
    }

    public List<byte[]> askEndorsers(byte[] request) {
        return endorsers.stream().map(endorser -> ask(endorser, request)).toList();
    }

    public static byte[] ask(Endorser endorser, byte[] request) {
        try {
            return endorser.answer(List.of(request)).get(0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
