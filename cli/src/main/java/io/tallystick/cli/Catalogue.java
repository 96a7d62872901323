package io.tallystick.cli;

import static java.util.Objects.requireNonNull;

import java.util.List;
import picocli.CommandLine.Command;

/** The commands, in the order that help lists them. */
final class Catalogue {
    private static final List<Class<?>> ALL = List.of(
            ServeCommand.class,
            KeyCommands.Put.class,
            KeyCommands.Insert.class,
            KeyCommands.Replace.class,
            KeyCommands.Get.class,
            KeyCommands.Delete.class,
            RangeCommands.ScanCommand.class,
            RangeCommands.Count.class,
            VerifyCommand.class,
            StatusCommand.class,
            ReceiptCommands.class,
            CheckpointCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            RecoverCommand.class,
            GrantCommands.class,
            DataKeyCommands.class,
            ClusterCommands.class,
            AttestCommand.class,
            GatewayCommand.class,
            SqlCommand.class,
            ImportCommand.class,
            ExportCommand.class,
            YcsbCommand.class,
            DemoCommand.class,
            CompletionCommand.class);

    private Catalogue() {}

    /** Only the command that is named, if that is plain to see. Reading them all would take a fifth of a short command's time. */
    static List<Class<?>> neededFor(String... arguments) {
        int at = arguments.length > 0 && arguments[0].equals("--home") ? 2 : 0;
        return ALL.stream()
                .filter(type -> at < arguments.length && type != CompletionCommand.class)
                .filter(type ->
                        requireNonNull(type.getAnnotation(Command.class)).name().equals(arguments[at]))
                .findFirst()
                .<List<Class<?>>>map(List::of)
                .orElse(ALL);
    }
}
