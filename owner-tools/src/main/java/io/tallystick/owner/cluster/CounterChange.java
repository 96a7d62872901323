package io.tallystick.owner.cluster;

import io.tallystick.enclave.counter.Quorum;
import io.tallystick.node.peer.ClusterLayout;
import io.tallystick.node.runner.RefusedHistoryException;
import io.tallystick.owner.Owner;
import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.counter.CounterRequest;
import io.tallystick.protocol.counter.Endorsement;
import io.tallystick.protocol.counter.EndorserSet;
import io.tallystick.protocol.counter.Succession;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.recovery.counter.Members;
import java.security.SecureRandom;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * Decides what the owner signs for a handover of the counter. The layout comes from the hosts, so nothing in it goes
 * into a succession unless the owner's own signature, or an endorser's own answer, confirms it.
 */
public final class CounterChange {
    private final Owner owner;
    private final ClusterSecret secret;
    private final Topology topology;
    private final Members members;

    public CounterChange(Owner owner, ClusterSecret secret, Topology topology, Members members) {
        this.owner = owner;
        this.secret = secret;
        this.topology = topology;
        this.members = members;
    }

    /** Returns the layout with these nodes as its counter. It is unchanged if their endorsers are the present set. */
    public ClusterLayout apply(ClusterLayout layout, List<Integer> nodes) {
        EndorserSet present = presentSet(layout);
        List<Optional<PublicKey>> proved = provenKeys(nodes);
        // The old set stops for good once any new endorser asks it to, so the new set must be genuine and running.
        if (proved.stream().flatMap(Optional::stream).distinct().count() <= nodes.size() / 2) {
            throw new ClusterUnavailableException("a majority of the counter's next nodes, " + nodes
                    + ", must be running first; nothing was changed");
        }
        List<PublicKey> keys = IntStream.range(0, nodes.size())
                .mapToObj(i -> proved.get(i).orElseGet(() -> lastKnownKey(layout, present, nodes.get(i))))
                .toList();
        return Set.copyOf(keys).equals(Set.copyOf(present.members()))
                ? layout
                : layout.withCounter(nodes, owner.signSuccession(present, keys));
    }

    private EndorserSet presentSet(ClusterLayout layout) {
        EndorserSet first = EndorserSet.first(topology);
        Succession last = layout.succession().orElse(null);
        // Stops the hosts from inventing a set, whose successor would be a second counter beside the true one.
        if (last != null && !(last.isSignedBy(owner.publicKey()) && last.to().sharesGenerationWith(first))) {
            throw new RefusedHistoryException(
                    "the nodes' layout has a succession that the owner did not sign for this generation; nothing was changed");
        }
        return last == null ? first : last.to();
    }

    /** Returns the key with which each node's endorser answers a fresh request, or empty where none answers. */
    private List<Optional<PublicKey>> provenKeys(List<Integer> nodes) {
        byte[] question = new Quorum(secret, topology, 0, new SecureRandom()).ask(CounterRequest.READ, 0, LogHead.NONE);
        List<CompletableFuture<byte[]>> answers = nodes.stream()
                .map(node -> members.endorse(node, List.of(question))
                        .thenApply(all -> all.get(0))
                        .exceptionally(failure -> new byte[0]))
                .toList();
        return answers.stream()
                .map(answer -> Optional.ofNullable(Endorsement.check(secret.endorsementKey(), question, answer.join()))
                        .map(Endorsement::endorser))
                .toList();
    }

    private static PublicKey lastKnownKey(ClusterLayout layout, EndorserSet present, int node) {
        int place = layout.counter().indexOf(node);
        return place >= 0 && layout.counter().size() == present.members().size()
                ? present.members().get(place)
                : layout.nodeInfo(node).orElseThrow().endorser();
    }
}
