package io.tallystick.cli.owner;

import io.tallystick.owner.cluster.ClusterShape;
import io.tallystick.owner.cluster.Host;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say what a new cluster is like. */
final class ShapeOptions {
    @Option(
            names = "--replicas",
            paramLabel = "N",
            description = "How many nodes keep each shard. Default: 3, or all if there are fewer.")
    @Nullable
    Integer replicas;

    @Option(
            names = "--counter",
            paramLabel = "N",
            description = "How many nodes make up the counter: 3 or 5. Default: 3, or 1 if there are fewer.")
    @Nullable
    Integer counter;

    @Option(
            names = "--tls",
            negatable = true,
            description = "Use TLS for clients and between nodes. Default: on, unless every host is loopback.")
    @Nullable
    Boolean tls;

    @Option(
            names = "--diskless",
            description =
                    "Keep the endorsers only in memory, as in an enclave. Each restart then takes 'cluster provision'.")
    boolean diskless;

    ClusterShape on(List<Host> hosts) {
        return ClusterShape.of(hosts, replicas, counter, tls, diskless);
    }

    boolean areGiven() {
        return replicas != null || counter != null || tls != null || diskless;
    }
}
