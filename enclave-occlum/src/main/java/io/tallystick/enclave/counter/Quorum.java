package io.tallystick.enclave.counter;

import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.counter.CounterRequest;
import io.tallystick.protocol.counter.Endorsement;
import io.tallystick.protocol.counter.EndorserSet;
import io.tallystick.protocol.crypto.Hmac;
import io.tallystick.protocol.crypto.Keys;
import io.tallystick.protocol.crypto.PublicKey;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The asking side of the counter: it asks a fresh question, and believes only a majority that answers that one. */
public final class Quorum {
    private final Hmac requestKey;
    private final Hmac answerKey;
    private final EndorserSet first;
    private final int shard;
    private final SecureRandom random;

    private byte[] question = new byte[0];
    private String shortfall = "";

    public Quorum(ClusterSecret secret, Topology topology, int shard, SecureRandom random) {
        this.requestKey = secret.counterKey();
        this.answerKey = secret.endorsementKey();
        this.first = EndorserSet.first(topology);
        this.shard = shard;
        this.random = random;
    }

    /** Begins a round, which replaces any earlier one, and returns the request for the endorsers. */
    public byte[] ask(int kind, long era, LogHead logHead) {
        // The nonce stops the answers to an earlier round from being shown again after this verifier was fenced.
        question = CounterRequest.authenticate(
                requestKey, first, kind, shard, era, Keys.random(random, CounterRequest.NONCE_BYTES), logHead);
        return question;
    }

    public byte[] question() {
        return question;
    }

    /**
     * The highest log head among the endorsers that granted the request, or null unless they are a majority of one set. An
     * answer that does not count is no alarm: it may only be late.
     */
    public @Nullable LogHead count(List<byte[]> answers) {
        // By set, so that the last of an old set and the first of a new one do not add up to a majority.
        var granted = new HashMap<EndorserSet, Set<PublicKey>>();
        LogHead highest = LogHead.NONE;
        boolean fenced = false;
        for (byte[] answer : answers) {
            Endorsement endorsement = Endorsement.check(answerKey, question, answer);
            if (endorsement == null || !isOfThisCounter(endorsement)) {
                continue;
            }
            if (endorsement.granted()) {
                granted.computeIfAbsent(endorsement.set(first), set -> new HashSet<>())
                        .add(endorsement.endorser());
                highest = highest.max(endorsement.logHead());
            } else {
                fenced = true;
            }
        }
        shortfall = "0 of " + first.members().size() + " endorsers answered";
        for (Map.Entry<EndorserSet, Set<PublicKey>> set : granted.entrySet()) {
            if (set.getKey().hasMajorityIn(set.getValue())) {
                return highest;
            }
            shortfall = set.getValue().size() + " of " + set.getKey().members().size() + " endorsers answered";
        }
        shortfall = fenced ? "a newer incarnation of the shard has started" : shortfall;
        return null;
    }

    private boolean isOfThisCounter(Endorsement endorsement) {
        EndorserSet set = endorsement.set(first);
        // Stops the host from bringing another generation's endorsers, or starting one whose memory is empty.
        return set.sharesGenerationWith(first) && set.members().contains(endorsement.endorser());
    }

    /** Why the last count found no majority. */
    public String shortfall() {
        return shortfall;
    }
}
