package io.tallystick.owner.cluster;

import io.tallystick.node.home.SetupException;
import io.tallystick.node.peer.ClusterLayout;
import io.tallystick.node.peer.ClusterView;
import io.tallystick.node.peer.NodeInfo;
import io.tallystick.node.peer.NodeStatus;
import io.tallystick.owner.attest.RefusedQuoteException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * What the owner must do after nodes without a disk have started: give the secret to each enclave that has none, and
 * sign for a set of endorsers in which the new ones replace those that are gone.
 */
public final class Provisioning {
    private final Admin admin;
    private final Optional<Attestation> attestation;
    private final Consumer<String> listener;

    /** {@code attestation} is needed in the {@code occlum} placement, and {@code listener} is told of each step. */
    public Provisioning(Admin admin, Optional<Attestation> attestation, Consumer<String> listener) {
        admin.requireOwner();
        this.admin = admin;
        this.attestation = attestation;
        this.listener = listener;
    }

    /** Does whatever is due. A node that fails keeps no other waiting, and the first failure is thrown at the end. */
    public void run() throws IOException {
        var failures = new ArrayList<RuntimeException>();
        ClusterView view = admin.view();
        for (NodeInfo nodeInfo : view.layout().nodeInfos()) {
            NodeStatus status = view.nodes().get(nodeInfo.number());
            try {
                if (attestation.isPresent() && status != null && status.endorserSet() == NodeStatus.NOT_READY) {
                    attestation.get().provision(attestation.get().challenge(nodeInfo));
                    listener.accept(nodeInfo + " has passed attestation, and has the secret");
                }
            } catch (RefusedQuoteException | ClusterUnavailableException | IOException e) {
                listener.accept(nodeInfo + " has not been given the secret");
                failures.add(
                        e instanceof RuntimeException failure
                                ? failure
                                : new SetupException("there is no collateral for " + nodeInfo + ": " + e, e));
            }
        }
        try {
            renewCounter(admin.view());
        } catch (ClusterUnavailableException e) {
            failures.add(e);
        }
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
    }

    private void renewCounter(ClusterView view) throws IOException {
        ClusterLayout layout = view.layout();
        // The owner's endorser can name only one successor, so the first handover waits until every endorser is ready.
        boolean awaitsEndorsers = layout.awaitsFirstHandover()
                && view.endorsersReady() < layout.counter().size();
        if (layout.diskless() && !awaitsEndorsers && view.endorsersReady() > view.endorsersAtWork()) {
            try (var membership = new Membership(admin)) {
                membership.moveCounter(layout.counter());
            }
            if (admin.knownLayout().endorserSet() > layout.endorserSet() || layout.awaitsFirstHandover()) {
                listener.accept("the counter is handed over to set "
                        + admin.knownLayout().endorserSet());
            }
            admin.await(now -> now.endorsersReady() == now.endorsersAtWork(), Duration.ofSeconds(10));
        }
    }
}
