package io.tallystick.cli;

import io.tallystick.node.Recovery;
import io.tallystick.recovery.VoidedTail;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "recover",
        description = {
            "Rebuild a stopped home from its checkpoints and logs, after an alarm, and list the writes that are lost.",
            "If final history or the counter is missing, it uses the owner's key to begin a new generation from what is left."
        })
final class RecoverCommand extends Subcommand {
    @Option(names = "--keep-generation", description = "Exit with 3 rather than give up anything that was final.")
    boolean keepGeneration;

    @Option(
            names = "--discard",
            paramLabel = "SHARD",
            description = "Begin this shard empty, when nothing of it is left. May be repeated.")
    List<Integer> discarded = new ArrayList<>();

    @Override
    int run() throws IOException {
        if (keepGeneration && !discarded.isEmpty()) {
            throw new IllegalArgumentException("--discard begins a new generation; leave out --keep-generation");
        }
        Recovery.Report report;
        try (var ticker = new Ticker(terminal(), "recovering")) {
            var recovery = new Recovery(home(), ticker);
            report = keepGeneration ? recovery.keepingTheGeneration() : recovery.acceptingLoss(Set.copyOf(discarded));
        }
        var out = new LossReport(terminal());
        for (int shard = 0; shard < report.tails().size(); shard++) {
            Optional<VoidedTail> tail = report.tails().get(shard);
            if (tail.isPresent()) {
                out.printVoided(shard, tail.get());
            } else if (report.rebirth().isEmpty()) {
                terminal().println("shard " + shard + ": complete");
            }
        }
        if (report.rebirth().isPresent()) {
            out.print(report.rebirth().get(), home());
        }
        return Exit.DONE;
    }
}
