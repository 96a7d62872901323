package io.tallystick.node.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.node.peer.ClusterLayout;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.recovery.ratis.CounterMember;
import io.tallystick.recovery.ratis.RatisServer;
import io.tallystick.recovery.replica.Replica;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's member of the counter's group, whose log feeds this node's endorser and its layout. */
final class LocalCounterGroup implements LocalGroup, CounterMember.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(LocalCounterGroup.class);

    private final Services services;
    private final CounterMember member;

    LocalCounterGroup(Services services, RatisServer ratis) {
        this.services = services;
        this.member = new CounterMember(ratis, this);
    }

    @Override
    public CounterMember member() {
        return member;
    }

    @Override
    public void ordered(List<byte[]> requests) {
        // Whoever wants the answers asks the endorser directly.
        var unused = services.verifiers().endorse(requests);
    }

    @Override
    public void published(byte[] layout) {
        try {
            services.peers().offer(ClusterLayout.parse(new String(layout, UTF_8)));
        } catch (MalformedException e) {
            LOG.warn("A layout was published that this node cannot read: {}", e.getMessage());
        }
    }

    @Override
    public CompletableFuture<byte[]> fetchSnapshot(int node) {
        return services.peers().counterSnapshot(node);
    }

    @Override
    public Replica.Role role() {
        if (member.leadingTerm() != 0) {
            return Replica.Role.LEADING;
        }
        return member.leader().isPresent() ? Replica.Role.FOLLOWING : Replica.Role.LOADING;
    }

    @Override
    public boolean isAlive() {
        return member.isAlive();
    }

    @Override
    public void transferLeadership(int successor) {
        var unused = member.transfer(OptionalInt.of(successor));
    }

    @Override
    public CompletableFuture<?> retire(OptionalInt successor) {
        return member.passOn(successor);
    }

    /** Ratis drives it, so it has no work of its own to start or stop. */
    @Override
    public void start() {}

    @Override
    public void stop() {}
}
