package io.tallystick.owner.cluster;

import io.tallystick.node.peer.NodeInfo;
import io.tallystick.owner.Owner;
import io.tallystick.owner.Secrets;
import io.tallystick.owner.attest.Appraisal;
import io.tallystick.owner.attest.Appraiser;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.crypto.KeyExchange;
import io.tallystick.protocol.enclave.Challenge;
import io.tallystick.protocol.enclave.Charter;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Asks a running node's enclave for a fresh quote, and gives the secret to one that passes. */
public final class Attestation {
    /** How one node's enclave answered. */
    public static final class Answered {
        public final Appraisal appraisal;
        private final int node;
        private final Challenge challenge;
        private final byte[] share;

        private Answered(Appraisal appraisal, int node, Challenge challenge, byte[] share) {
            this.appraisal = appraisal;
            this.node = node;
            this.challenge = challenge;
            this.share = share;
        }
    }

    private final Admin admin;
    private final Appraiser appraiser;

    public Attestation(Admin admin, Appraiser appraiser) {
        this.admin = admin;
        this.appraiser = appraiser;
    }

    public Answered challenge(NodeInfo nodeInfo) throws IOException {
        Topology topology = admin.cluster.topology();
        Challenge challenge = Challenge.fresh(topology.clusterId(), topology.owner(), new SecureRandom());
        Reader answer = await(admin.peers.challenge(nodeInfo.number(), challenge), nodeInfo + " gave no quote");
        byte[] share = answer.raw(Math.min(answer.remaining(), KeyExchange.SHARE_BYTES));
        byte[] quote = answer.raw(answer.remaining());
        Appraisal appraisal = appraiser.appraise(quote, Optional.of(challenge.reportData(share)));
        return new Answered(appraisal, nodeInfo.number(), challenge, share);
    }

    /** Gives the secret to the enclave, or throws the refusal if its quote was refused. */
    public void provision(Answered answered) throws IOException {
        if (answered.appraisal.refusal().isPresent()) {
            throw answered.appraisal.refusal().get();
        }
        admin.requireOwner();
        int shards = admin.cluster.topology().shards().size();
        var charter = new Charter(Secrets.readSecret(admin.home), shards);
        byte[] wrapped = Owner.read(admin.home).wrap(answered.challenge, charter, answered.share);
        await(admin.peers.provision(answered.node, wrapped), "node " + answered.node + " did not take the secret");
    }

    private static <T> T await(CompletableFuture<T> answer, String otherwise) {
        try {
            return answer.join();
        } catch (CompletionException e) {
            throw new ClusterUnavailableException(otherwise + ": "
                    + Objects.requireNonNullElse(e.getCause(), e).getMessage());
        }
    }
}
