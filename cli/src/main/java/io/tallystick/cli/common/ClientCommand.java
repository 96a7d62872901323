package io.tallystick.cli.common;

import static java.util.Objects.requireNonNull;

import io.tallystick.client.Mode;
import io.tallystick.client.Result;
import io.tallystick.client.Tallystick;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import picocli.CommandLine;

/**
 * A command that talks to a server. It takes provisional results and verifies before it prints them; an online client
 * would make the server page out its deferred cells for the sake of one request.
 */
public abstract class ClientCommand extends Subcommand {
    @CommandLine.Mixin
    public ClientFlags flags = new ClientFlags();

    /** Returns the exit code. */
    protected abstract int run(Tallystick client) throws IOException;

    @Override
    protected int run() throws IOException {
        Tallystick client = flags.builder(home()).mode(Mode.DEFERRED).open();
        try (Closeable closing = () -> warnOnStateFileFailure(client::close)) {
            return run(client);
        }
    }

    @Override
    protected final Path ownDirectory() {
        return requireNonNull(configPath().toAbsolutePath().getParent());
    }

    protected final Path configPath() {
        return flags.configPath(home());
    }

    /** Returns the result's value once it is final. */
    protected final <T> T whenFinal(Tallystick client, Result<T> result) {
        warnOnStateFileFailure(client::verify);
        return result.value();
    }

    /** The results are final by the time the state file is written, so failing to write it must not fail the command. */
    private void warnOnStateFileFailure(Runnable verification) {
        try {
            verification.run();
        } catch (UncheckedIOException e) {
            tell("warning: " + e.getMessage());
        }
    }
}
