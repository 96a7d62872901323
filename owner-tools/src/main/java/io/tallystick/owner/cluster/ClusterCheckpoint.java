package io.tallystick.owner.cluster;

import static java.util.Objects.requireNonNullElse;

import io.tallystick.node.home.Home;
import io.tallystick.node.peer.Census;
import io.tallystick.node.peer.NodeConfig;
import io.tallystick.node.peer.Site;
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
            Census census = admin.census();
            List<Site> sites = home.isClusterNode()
                    ? List.of(NodeConfig.read(home).site())
                    : census.layout().activeSites();
            List<CompletableFuture<Optional<String>>> outcomes =
                    sites.stream().map(site -> ask(admin, census, site)).toList();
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
    private static CompletableFuture<Optional<String>> ask(Admin admin, Census census, Site site) {
        if (!census.nodes().containsKey(site.number())) {
            return CompletableFuture.completedFuture(
                    census.mismatchOf(site).or(() -> Optional.of(site + " does not answer")));
        }
        return admin.peers
                .takeCheckpoints(site.number())
                .handle((taken, failure) -> Optional.ofNullable(failure)
                        .map(thrown -> site + " failed ("
                                + requireNonNullElse(thrown.getCause(), thrown).getMessage() + ")"));
    }
}
