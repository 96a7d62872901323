package io.tallystick.cli.common;

import static java.util.Objects.requireNonNull;

import io.tallystick.node.home.Home;
import io.tallystick.protocol.cluster.Placement;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** What every command has: the shared options, and output that is flushed when it ends. */
public abstract class Subcommand implements Callable<Integer> {
    /** The top command, which holds the options that every command takes. */
    public interface Root {
        Home home();

        Terminal terminal();
    }

    @CommandLine.Spec
    protected CommandLine.Model.@Nullable CommandSpec spec;

    /** Returns the exit code. */
    protected abstract int run() throws IOException;

    @Override
    public final Integer call() throws IOException {
        int code = run();
        try {
            terminal().out().flush();
        } catch (IOException e) {
            // A broken pipe counts as success, which must not hide a negative result.
            if (code == Exit.DONE || !Exit.isBrokenPipe(e)) {
                throw e;
            }
        }
        return code;
    }

    protected final Home home() {
        return root().home();
    }

    protected final Placement homePlacement() throws IOException {
        return home().readClusterFile().topology().placement();
    }

    /** Where the command may leave files of its own. */
    protected Path ownDirectory() {
        return home().root();
    }

    protected final Terminal terminal() {
        return root().terminal();
    }

    /** Prints a line of the result. */
    protected final void println(String line) throws IOException {
        terminal().println(line);
    }

    /** Prints a message for the user, apart from the result. */
    protected final void tell(String message) {
        terminal().tell(message);
    }

    protected final Root root() {
        return (Root) requireNonNull(spec).root().userObject();
    }

    /** A mistyped home would otherwise look like a store that has lost its data. */
    protected final void tellOfNewStore() {
        tell("there was no store in " + home().root().toAbsolutePath() + ", so a new, empty one has been made;"
                + " if you meant another, stop this and check --home and TALLY_HOME");
    }

    protected final void stopOnSignal(Closeable node) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(node)));
    }

    /** Halts, because a signal is a server's normal end, and the JVM's own exit code would report a failure. */
    private void stop(Closeable node) {
        int code = Exit.DONE;
        try {
            node.close();
        } catch (IOException e) {
            tell("the server did not stop cleanly: " + e.getMessage());
            code = Exit.UNAVAILABLE;
        }
        Runtime.getRuntime().halt(code);
    }
}
