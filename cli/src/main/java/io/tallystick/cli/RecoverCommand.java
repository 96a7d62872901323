package io.tallystick.cli;

import io.tallystick.node.Recovery;
import io.tallystick.recovery.VoidedTail;
import java.io.IOException;
import java.util.Locale;
import picocli.CommandLine.Command;

@Command(
        name = "recover",
        description = {
            "Rebuild a stopped home from its checkpoints and logs, after an alarm.",
            "Cuts off log records that do not replay, if none of them was final, and lists their writes as lost."
        })
final class RecoverCommand extends Subcommand {
    @Override
    int run() throws IOException {
        Recovery.run(home(), (shard, tail) -> {
            if (tail.isPresent()) {
                print(shard, tail.get());
            } else {
                terminal().println("shard " + shard + ": complete");
            }
            terminal().out().flush();
        });
        return Exit.DONE;
    }

    private void print(int shard, VoidedTail tail) throws IOException {
        terminal()
                .println("shard " + shard + ": every final write is kept; "
                        + tail.writes().size()
                        + " that never became final were voided"
                        + (tail.isPartlyUnreadable() ? ", with more that cannot be read" : "")
                        + "; the evidence is in " + tail.evidence());
        for (VoidedTail.Write write : tail.writes()) {
            terminal().println("lost\t" + write.op().name().toLowerCase(Locale.ROOT) + "\t" + Text.escape(write.key()));
        }
    }
}
