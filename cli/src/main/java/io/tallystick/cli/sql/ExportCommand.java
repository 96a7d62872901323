package io.tallystick.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.cli.common.Exit;
import io.tallystick.cli.common.Subcommand;
import io.tallystick.cli.common.Ticker;
import io.tallystick.sql.engine.Answer;
import io.tallystick.sql.engine.SqlSession;
import io.tallystick.sql.files.Export;
import io.tallystick.sql.files.Format;
import io.tallystick.sql.syntax.Tokens;
import io.tallystick.sql.value.Row;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "export", description = "Write a table or view as CSV, TSV or JSON Lines.")
public final class ExportCommand extends Subcommand {
    @CommandLine.Mixin
    SqlFlags flags = new SqlFlags();

    @Parameters(paramLabel = "FILE", arity = "0..1", description = "It appears only once it is whole. Default: stdout.")
    @Nullable
    Path file;

    @Option(names = "--table", paramLabel = "T", required = true)
    String table = "";

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "csv, tsv or json. Default: what the file's name says, or csv.")
    Optional<Format> format = Optional.empty();

    @Override
    protected int run() throws IOException {
        try (var session = new SqlSession(flags.open(home()));
                var ticker = new Ticker(terminal(), "exporting")) {
            Answer answer = session.execute("SELECT * FROM " + Tokens.quote(table), Row.EMPTY, () -> {});
            if (file == null || file.toString().equals("-")) {
                var out = new OutputStreamWriter(terminal().out(), UTF_8);
                Export.write(format.orElse(Format.CSV), answer.fields(), answer.rows(), out);
            } else {
                tell("exported " + write(answer, file) + " rows to " + file);
            }
        }
        return Exit.DONE;
    }

    private long write(Answer answer, Path target) throws IOException {
        boolean inPlace = Files.exists(target) && !Files.isRegularFile(target, LinkOption.NOFOLLOW_LINKS);
        Path draft =
                inPlace ? target : Files.createTempFile(target.toAbsolutePath().getParent(), ".export", null);
        try {
            long rows;
            try (Writer out = Files.newBufferedWriter(draft)) {
                rows = Export.write(
                        format.or(() -> Format.of(target)).orElse(Format.CSV), answer.fields(), answer.rows(), out);
            }
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
            return rows;
        } finally {
            if (!inPlace) {
                Files.deleteIfExists(draft);
            }
        }
    }
}
