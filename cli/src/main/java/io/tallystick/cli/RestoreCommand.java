package io.tallystick.cli;

import io.tallystick.node.Restore;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "restore",
        description = {
            "Make a backup the state of a stopped home, in a new generation that the owner signs.",
            "On a new machine, first copy the owner's files to owner/ in an empty home."
        })
final class RestoreCommand extends Subcommand {
    @Parameters(paramLabel = "FILE")
    Path file = Path.of("");

    @Override
    int run() throws IOException {
        try (var ticker = new Ticker(terminal(), "restoring")) {
            Restore.run(home(), file, ticker, new LossReport(terminal(), home()));
        }
        return Exit.DONE;
    }
}
