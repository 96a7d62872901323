package io.tallystick.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.tallystick.cli.common.AlarmFiles;
import io.tallystick.cli.common.Arguments;
import io.tallystick.cli.common.Exit;
import io.tallystick.cli.common.Subcommand;
import io.tallystick.cli.common.Terminal;
import io.tallystick.node.home.Home;
import io.tallystick.owner.cluster.Host;
import io.tallystick.protocol.cluster.Placement;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The entry point, and the options that every command takes. */
@Command(
        name = "tally",
        description = "A key-value store that catches wrong, stale and missing answers from its own server.",
        synopsisSubcommandLabel = "COMMAND",
        footer = "%nSee also 'tally bench --help'.",
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {
            "0:done, and final",
            "1:a negative result: not found, or already exists",
            "2:bad usage or input, a limit, or no permission; nothing changed",
            "3:integrity violation: tampering, rollback, or a bad backup, receipt or quote",
            "4:unavailable, unconfirmed, or outcome unknown"
        })
public final class Tally implements Subcommand.Root {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    @Option(
            names = "--home",
            paramLabel = "DIR",
            scope = ScopeType.INHERIT,
            description = "The store's directory. Default: TALLY_HOME, or else ~/.tallystick.")
    @Nullable
    Path home;

    private final Terminal terminal;

    private Tally(Terminal terminal) {
        this.terminal = terminal;
    }

    public static void main(String[] arguments) {
        System.exit(run(System.in, new FileOutputStream(FileDescriptor.out), System.err, arguments));
    }

    /** Runs one command on these streams, and returns its exit code. */
    public static int run(InputStream in, OutputStream out, PrintStream err, String... arguments) {
        var terminal = new Terminal(in, new BufferedOutputStream(out, 1 << 16), err);
        var command = new CommandLine(new Tally(terminal));
        Catalogue.neededFor(arguments).forEach(command::addSubcommand);
        command
                // A key or value that starts with @ is literal, and does not name a file of arguments.
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(Character.class, Arguments::character)
                .registerConverter(Charset.class, Arguments::encoding)
                .registerConverter(Duration.class, Arguments::duration)
                .registerConverter(Host.class, Arguments::host)
                .registerConverter(Placement.class, Arguments::placement)
                .registerConverter(Instant.class, Arguments::instant)
                .setOut(new PrintWriter(out, true, UTF_8))
                .setErr(new PrintWriter(err, true, UTF_8))
                .setParameterExceptionHandler((failure, given) -> Exit.forUsage(failure, terminal))
                .setExecutionExceptionHandler((failure, failed, parsed) -> {
                    int code = Exit.forFailure(failure, terminal);
                    if (code == Exit.VIOLATION && failed.getCommand() instanceof Subcommand subcommand) {
                        AlarmFiles.keep(failure, subcommand);
                    }
                    return code;
                })
                .setExitCodeExceptionMapper(failure -> Exit.UNAVAILABLE);
        String release = Tally.class.getPackage().getImplementationVersion();
        command.getCommandSpec().version("tally " + requireNonNullElse(release, "(unpackaged)"));
        CommandLine ycsb = command.getSubcommands().get("ycsb");
        if (ycsb != null) {
            ycsb.setUnmatchedOptionsArePositionalParams(true).setPosixClusteredShortOptionsAllowed(false);
        }
        if (arguments.length == 0) {
            command.usage(command.getErr());
            return Exit.BAD_INPUT;
        }
        try {
            return command.execute(arguments);
        } catch (Error e) {
            // The JVM would exit with 1, which scripts read as "not found".
            return Exit.forFailure(e, terminal);
        }
    }

    @Override
    public Terminal terminal() {
        return terminal;
    }

    @Override
    public Home home() {
        if (home != null) {
            return new Home(home);
        }
        String named = System.getenv("TALLY_HOME");
        String user = requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home"));
        return new Home(named == null || named.isEmpty() ? Path.of(user, ".tallystick") : Path.of(named));
    }
}
