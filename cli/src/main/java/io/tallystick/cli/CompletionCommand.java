package io.tallystick.cli;

import static java.util.Objects.requireNonNull;

import io.tallystick.cli.common.Exit;
import io.tallystick.cli.common.Subcommand;
import java.io.IOException;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(name = "completion", description = "Print completion for bash or zsh. Use it with: source <(tally completion)")
final class CompletionCommand extends Subcommand {
    @Override
    protected int run() throws IOException {
        println(AutoComplete.bash("tally", requireNonNull(spec).root().commandLine()));
        return Exit.DONE;
    }
}
