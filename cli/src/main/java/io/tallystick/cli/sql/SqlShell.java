package io.tallystick.cli.sql;

import io.tallystick.cli.common.Exit;
import io.tallystick.cli.common.Terminal;
import io.tallystick.sql.syntax.Tokens;
import io.tallystick.sql.value.SqlFailure;
import io.tallystick.sql.value.SqlState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jline.reader.EOFError;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.Parser;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.terminal.Size;
import org.jline.terminal.Terminal.Signal;
import org.jline.terminal.TerminalBuilder;
import org.jspecify.annotations.Nullable;

/** Reads statements at a terminal, with editing and a history. A failure ends only its statement. */
record SqlShell(Terminal terminal, Path history, Runner runner) {
    /** {@code checkCancelled} throws after Ctrl-C. */
    interface Runner {
        void run(String statement, Runnable checkCancelled) throws IOException;
    }

    void run(BooleanSupplier inTransaction) throws IOException {
        try (var screen = TerminalBuilder.builder().dumb(true).build()) {
            // Some terminals, as in a container, do not say how large they are.
            if (screen.getWidth() <= 0) {
                screen.setSize(new Size(80, 24));
            }
            LineReader reader = LineReaderBuilder.builder()
                    .terminal(screen)
                    .parser(SqlShell::parse)
                    .variable(LineReader.HISTORY_FILE, privateHistory())
                    .variable(LineReader.SECONDARY_PROMPT_PATTERN, "  ...> ")
                    .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                    .build();
            var cancelled = new AtomicBoolean();
            screen.handle(Signal.INT, signal -> cancelled.set(true));
            String hint = "End each statement with a semicolon. Try SHOW TABLES, DESCRIBE or EXPLAIN. Ctrl-D quits.";
            terminal.err().println(hint);
            while (true) {
                try {
                    String line = reader.readLine(inTransaction.getAsBoolean() ? "tally*> " : "tally> ");
                    if (isQuit(line)) {
                        return;
                    }
                    cancelled.set(false);
                    runAll(line, cancelled);
                } catch (UserInterruptException e) {
                    // Ctrl-C drops the line.
                } catch (EndOfFileException e) {
                    return;
                }
            }
        }
    }

    private static boolean isQuit(String line) {
        return line.strip().matches("(?i)(quit|exit|\\\\q);?");
    }

    private static ParsedLine parse(String line, int cursor, Parser.ParseContext context) {
        List<String> parts = new Tokens(line).statements();
        if (context == Parser.ParseContext.ACCEPT_LINE
                && !isQuit(line)
                && !parts.get(parts.size() - 1).isEmpty()) {
            throw new EOFError(-1, -1, "no semicolon");
        }
        return new DefaultParser().parse(line, cursor, Parser.ParseContext.COMPLETE);
    }

    private void runAll(String line, AtomicBoolean cancelled) throws IOException {
        try {
            for (String statement : new Tokens(line).statements()) {
                if (!statement.isEmpty()) {
                    runner.run(statement, () -> {
                        if (cancelled.get()) {
                            throw SqlState.CANCELLED.failure("cancelled");
                        }
                    });
                }
            }
        } catch (SqlFailure e) {
            terminal.tell(Exit.describe(e));
        }
    }

    /** Statements hold values, so the history file is private. If none can be made, history stays in memory. */
    private @Nullable Path privateHistory() {
        try {
            var ownerOnly = PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));
            return Files.exists(history) ? history : Files.createFile(history, ownerOnly);
        } catch (IOException | UnsupportedOperationException e) {
            return null;
        }
    }
}
