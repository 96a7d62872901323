package io.tallystick.cli;

import io.tallystick.node.CheckpointRequests;
import io.tallystick.node.admin.ClusterCheckpoint;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
        name = "checkpoint",
        description = {
            "Have the running server take a checkpoint now, which frees the disk that deleted data held.",
            "On a cluster's owner's home every node takes one, and on a node's home that node."
        })
final class CheckpointCommand extends Subcommand {
    @Override
    int run() throws IOException {
        try (var ticker = new Ticker(terminal(), "taking a checkpoint")) {
            if (home().isClusterOwners() || home().isClusterNode()) {
                ClusterCheckpoint.take(home());
            } else {
                CheckpointRequests.ask(home());
            }
        }
        return Exit.DONE;
    }
}
