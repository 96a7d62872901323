package io.tallystick.cli.owner;

import io.tallystick.cli.common.Exit;
import io.tallystick.cli.common.Subcommand;
import io.tallystick.cli.common.Ticker;
import io.tallystick.owner.generation.LossyRecovery;
import io.tallystick.owner.generation.Recovery;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "recover",
        description = {
            "Rebuild a stopped home from its checkpoints and logs, after an alarm, and list the writes that are lost.",
            "If final history or the counter is missing, it uses the owner's key to begin a new generation from what is left."
        })
public final class RecoverCommand extends Subcommand {
    @Option(names = "--keep-generation", description = "Exit with 3 rather than give up anything that was final.")
    boolean keepGeneration;

    @Option(
            names = "--discard",
            paramLabel = "SHARD",
            description = "Begin this shard empty, when nothing of it is left. May be repeated.")
    List<Integer> discarded = new ArrayList<>();

    @Option(
            names = "--other-history",
            description = "Go on even from data of an earlier generation, or of a copy of this home.")
    boolean otherHistory;

    @Override
    protected int run() throws IOException {
        home().requireSingle("a cluster rebuilds a replica by itself, and if none is whole, run 'tally restore'");
        if (keepGeneration && (otherHistory || !discarded.isEmpty())) {
            throw new IllegalArgumentException(
                    "--discard and --other-history begin a new generation; leave out --keep-generation");
        }
        try (var ticker = new Ticker(terminal(), "recovering")) {
            var recovery = new Recovery(home(), ticker, new LossReport(terminal(), home()));
            if (keepGeneration) {
                recovery.keepingTheGeneration();
            } else {
                recovery.acceptingLoss(new LossyRecovery.Permission(Set.copyOf(discarded), otherHistory));
            }
        }
        return Exit.DONE;
    }
}
