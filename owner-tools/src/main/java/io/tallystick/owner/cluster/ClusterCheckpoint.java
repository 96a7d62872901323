package io.tallystick.owner.cluster;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tallystick.node.home.Home;
import io.tallystick.node.peer.ClusterView;
import io.tallystick.node.peer.NodeConfig;
import io.tallystick.node.peer.NodeInfo;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Has a cluster's replicas each take a checkpoint. */
public final class ClusterCheckpoint {
    private ClusterCheckpoint() {}

    /** Asks every node from the owner's home, or one node from its own home. One failure stops no other node. */
    public static void take(Home home) throws IOException {
        try (var admin = new Admin(home)) {
            ClusterView view = admin.view();
            List<NodeInfo> nodeInfos = home.isClusterNode()
                    ? List.of(NodeConfig.read(home).nodeInfo())
                    : view.layout().activeNodes();
            List<CompletableFuture<Optional<String>>> outcomes = nodeInfos.stream()
                    .map(nodeInfo -> ask(admin, view, nodeInfo))
                    .toList();
            List<String> failures = outcomes.stream()
                    .flatMap(outcome -> outcome.join().stream())
                    .toList();
            if (!failures.isEmpty()) {
                throw new ClusterUnavailableException("not every replica took a checkpoint: "
                        + String.join("; ", failures) + ". See 'tally cluster status', and try again");
            }
        }
    }

    /** Completes with what went wrong, if anything did. */
    private static CompletableFuture<Optional<String>> ask(Admin admin, ClusterView view, NodeInfo nodeInfo) {
        if (!view.nodes().containsKey(nodeInfo.number())) {
            return completedFuture(view.mismatchOf(nodeInfo).or(() -> Optional.of(nodeInfo + " does not answer")));
        }
        return admin.peers
                .takeCheckpoints(nodeInfo.number())
                .handle((taken, failure) -> Optional.ofNullable(failure)
                        .map(thrown -> nodeInfo + " failed ("
                                + requireNonNullElse(thrown.getCause(), thrown).getMessage() + ")"));
    }
}
