package io.tallystick.cli;

import static java.util.Objects.requireNonNull;

import io.tallystick.cli.common.Exit;
import io.tallystick.cli.common.Subcommand;
import io.tallystick.cli.data.CommitCommand;
import io.tallystick.cli.data.DataKeyCommands;
import io.tallystick.cli.data.GatewayCommand;
import io.tallystick.cli.data.HistoryCommand;
import io.tallystick.cli.data.HttpCommand;
import io.tallystick.cli.data.KeyCommands;
import io.tallystick.cli.data.OutcomeCommand;
import io.tallystick.cli.data.RangeCommands;
import io.tallystick.cli.data.ReceiptCommands;
import io.tallystick.cli.data.StatusCommand;
import io.tallystick.cli.data.VerifyCommand;
import io.tallystick.cli.data.WatchCommand;
import io.tallystick.cli.data.YcsbCommand;
import io.tallystick.cli.demo.DemoCommand;
import io.tallystick.cli.owner.AttestCommand;
import io.tallystick.cli.owner.BackupCommand;
import io.tallystick.cli.owner.ClusterCommands;
import io.tallystick.cli.owner.GrantCommands;
import io.tallystick.cli.owner.KeepCommands;
import io.tallystick.cli.owner.RecoverCommand;
import io.tallystick.cli.owner.RestoreCommand;
import io.tallystick.cli.owner.ShardCommands;
import io.tallystick.cli.server.CheckpointCommand;
import io.tallystick.cli.server.ServeCommand;
import io.tallystick.cli.sql.ExportCommand;
import io.tallystick.cli.sql.ImportCommand;
import io.tallystick.cli.sql.SqlCommand;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** The commands, in the order that help lists them. */
final class Catalogue {
    private static final List<Class<?>> ALL = List.of(
            ServeCommand.class,
            KeyCommands.Put.class,
            KeyCommands.Insert.class,
            KeyCommands.Replace.class,
            KeyCommands.Get.class,
            KeyCommands.Delete.class,
            CommitCommand.class,
            OutcomeCommand.class,
            RangeCommands.ScanCommand.class,
            RangeCommands.Count.class,
            HistoryCommand.class,
            WatchCommand.class,
            KeepCommands.class,
            VerifyCommand.class,
            StatusCommand.class,
            ReceiptCommands.class,
            CheckpointCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            RecoverCommand.class,
            GrantCommands.class,
            DataKeyCommands.class,
            ShardCommands.class,
            ClusterCommands.class,
            AttestCommand.class,
            GatewayCommand.class,
            HttpCommand.class,
            SqlCommand.class,
            ImportCommand.class,
            ExportCommand.class,
            YcsbCommand.class,
            DemoCommand.class,
            CompletionCommand.class,
            HelpCommand.class);

    private Catalogue() {}

    /** Returns only the named command, if it can: loading them all would take a fifth of a short command's time. */
    static List<Class<?>> neededFor(String... arguments) {
        int at = arguments.length > 0 && arguments[0].equals("--home") ? 2 : 0;
        if (at < arguments.length) {
            for (Class<?> type : ALL) {
                Command command = requireNonNull(type.getAnnotation(Command.class));
                if (type != CompletionCommand.class
                        && !command.helpCommand()
                        && command.name().equals(arguments[at])) {
                    return List.of(type);
                }
            }
        }
        return ALL;
    }

    /** picocli's own has options that clash with those which every command inherits. */
    @Command(name = "help", description = "Show a command's help, as --help does.", helpCommand = true)
    static final class HelpCommand extends Subcommand {
        @Parameters(paramLabel = "COMMAND")
        List<String> names = new ArrayList<>();

        @Override
        protected int run() {
            CommandLine root = requireNonNull(spec).root().commandLine();
            return root.execute(
                    Stream.concat(names.stream(), Stream.of("--help")).toArray(String[]::new));
        }
    }

    /** Completes every command, so it needs them all loaded. */
    @Command(
            name = "completion",
            description = "Print completion for bash or zsh. Use it with: source <(tally completion)")
    static final class CompletionCommand extends Subcommand {
        @Override
        protected int run() throws IOException {
            println(AutoComplete.bash("tally", requireNonNull(spec).root().commandLine()));
            return Exit.DONE;
        }
    }
}
