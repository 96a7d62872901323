package io.tallystick.tests.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.tests.support.Commands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Tests that import small files, each into a table of its own. */
abstract class Imports extends OneNode {
    private int tables;

    /** An import that has run. */
    record Import(Commands tally, String table, Commands.Ran ran) {
        /** The rows are as JSON has them, without braces or quotes around names, and with ' around text. */
        Import gives(String... rows) {
            assertThat(ran.code()).as(ran.err()).isZero();
            String unquotedNames = stored().out().replaceAll("\"([^\"]+)\":", "$1:");
            String plain = unquotedNames.replaceAll("[{}]", "").replace('"', '\'');
            assertThat(plain.lines()).containsExactly(rows);
            return this;
        }

        void saying(String... phrases) {
            assertThat(ran.err()).contains(phrases);
        }

        void silentlyGives(String... rows) {
            gives(rows);
            assertThat(ran.err()).isEmpty();
        }

        void isRefused(String... phrases) {
            assertThat(ran.code()).as(ran.err()).isEqualTo(2);
            saying(phrases);
            assertThat(stored().out()).isEmpty();
        }

        private Commands.Ran stored() {
            return tally.run("export", "--table", table, "--format", "json");
        }
    }

    private Import load(String table, byte[] content, String... flags) throws IOException {
        Path file = Files.write(directory.resolve(table), content);
        var arguments = Stream.concat(Stream.of("import", file.toString(), "--table", table), Stream.of(flags));
        return new Import(front.tally, table, front.tally.run(arguments.toArray(String[]::new)));
    }

    Import file(byte[] content, String... flags) throws IOException {
        return load("t" + tables++, content, flags);
    }

    Import file(String text, String... flags) throws IOException {
        return file(text.getBytes(UTF_8), flags);
    }

    Import into(String columns, String text, String... flags) throws IOException {
        String table = "t" + tables++;
        front.tally.succeed("sql", "-e", "CREATE TABLE " + table + " (" + columns + ")");
        return load(table, text.getBytes(UTF_8), flags);
    }

    /** A file whose one column, v, has these values. */
    static String column(String... values) {
        return "v\n\"" + String.join("\"\n\"", values) + "\"\n";
    }
}
