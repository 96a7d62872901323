package io.tallystick.enclave.verifier;

import io.tallystick.enclave.counter.CounterRequest;
import io.tallystick.enclave.counter.Endorsement;
import io.tallystick.protocol.Mark;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.crypto.Hmac;
import io.tallystick.protocol.crypto.Keys;
import io.tallystick.protocol.crypto.PublicKey;
import java.security.SecureRandom;
import java.util.HashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The verifier's side of the counter: it asks a fresh question, and believes only a majority that answers that one. */
final class Quorum {
    private final Hmac requestKey;
    private final Hmac answerKey;
    private final List<PublicKey> endorsers;
    private final int shard;
    private final long era;
    private final SecureRandom random;

    private byte[] question = new byte[0];
    private String shortfall = "";

    Quorum(ClusterSecret secret, Topology topology, int shard, long era, SecureRandom random) {
        this.requestKey = secret.counterKey();
        this.answerKey = secret.endorsementKey();
        this.endorsers = topology.endorsers();
        this.shard = shard;
        this.era = era;
        this.random = random;
    }

    /** Begins a round, which replaces any earlier one, and returns the request for the endorsers. */
    byte[] ask(int kind, Mark mark) {
        // The nonce stops the answers to an earlier round from being shown again after this verifier was fenced.
        question = CounterRequest.seal(
                requestKey, kind, shard, era, Keys.random(random, CounterRequest.NONCE_BYTES), mark);
        return question;
    }

    byte[] question() {
        return question;
    }

    /**
     * The highest mark among the endorsers that granted the request, or null unless they are a majority. An answer that
     * does not count is no alarm: it may only be late.
     */
    @Nullable
    Mark count(List<byte[]> answers) {
        // A set, so that one endorser cannot be counted twice.
        var granted = new HashSet<PublicKey>();
        Mark highest = Mark.NONE;
        boolean fenced = false;
        for (byte[] answer : answers) {
            Endorsement endorsement = Endorsement.check(answerKey, question, answer, endorsers);
            if (endorsement == null) {
                continue;
            }
            if (endorsement.granted()) {
                granted.add(endorsement.endorser());
                highest = highest.max(endorsement.mark());
            } else {
                fenced = true;
            }
        }
        shortfall = fenced
                ? "a newer incarnation of the shard has started"
                : granted.size() + " of " + endorsers.size() + " endorsers answered";
        return granted.size() > endorsers.size() / 2 ? highest : null;
    }

    /** Why the last count found no majority. */
    String shortfall() {
        return shortfall;
    }
}
