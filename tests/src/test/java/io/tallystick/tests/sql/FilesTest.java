package io.tallystick.tests.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import io.tallystick.tests.support.Commands;
import io.tallystick.tests.support.Eventually;
import io.tallystick.tests.support.Front;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.JavaProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands import, export and sql. */
class FilesTest extends HomeFixture {
    private static final String CLEAN =
            "id,full name,zip,amount,born\n1,Zoë,01234,1234.50,2026-04-03\n2,\"Roe, Jo\",,-0.25,1999-12-31\n";

    @AutoClose
    private Front front;

    @BeforeEach
    void start() throws IOException {
        front = new Front(directory, 2, Front.Secrecy.PLAIN);
    }

    private String file(String name, String text, String charset) throws IOException {
        return Files.write(directory.resolve(name), text.getBytes(charset)).toString();
    }

    private String file(String text) throws IOException {
        return file("data.csv", text, "UTF-8");
    }

    private void importFails(int code, String message, String... arguments) {
        tally.assertFails(code, message, ObjectArrays.concat("import", arguments));
    }

    private String rows(String table) {
        return tally.succeed("export", "--table", table, "--format", "json");
    }

    @Test
    void fileAsPeopleSaveItGivesTheSameRows() throws IOException {
        tally.succeed("import", file(CLEAN), "--table", "clean", "--key", "id");
        assertThat(rows("clean"))
                .startsWith(
                        "{\"id\":1,\"full_name\":\"Zoë\",\"zip\":\"01234\",\"amount\":1234.50,\"born\":\"2026-04-03\"}\n");
        String wide =
                "\uFEFFid\tfull name\tzip\tamount\tborn\r\n1\tZoë\t01234\t1234.50\t3 Apr 2026\r\n2\tRoe, Jo\t\t-0.25\tDecember 31, 1999\r\n";
        String german =
                "Konten, April;;;;\n;;;;\n ID ;Full Name;ZIP;Amount;Born\n1;Zoë;01234;1.234,50;03.04.2026\n\n;;;;\n2;Roe, Jo;;0,25-;31.12.1999";
        String us =
                "Report\n\n\"id\",\"full name\",\"zip\",\"amount\",\"born\",\n\"1\",\"Zoë\",\"01234\",\"1,234.50\",\"4/3/2026\",\n\"2\",\"Roe, Jo\",\"\",\"(0.25)\",\"12/31/1999\",\n";
        List<String> files = List.of(
                file("bom.csv", "\uFEFF" + CLEAN.replace("\n", "\r\n"), "UTF-8"),
                file("wide.txt", wide, "UTF-16LE"),
                file("german.csv", german, "windows-1252"),
                file("us.csv", us, "UTF-8"),
                file("lines.jsonl", rows("clean").replace(",\"zip\":null", "") + "\n", "UTF-8"));
        for (int i = 0; i < files.size(); i++) {
            assertThat(tally.succeed("import", files.get(i), "--table", "t" + i, "--key", "ID"))
                    .isEqualTo("imported 2 rows\n");
            assertThat(rows("t" + i)).as(files.get(i)).isEqualTo(rows("clean"));
            assertThat(tally.succeed("import", files.get(i), "--table", "clean"))
                    .contains("2 were there already");
        }
    }

    @Test
    void whatIsAmbiguousOrBadIsNamedAndNothingIsWritten() throws IOException {
        String dates = file("d,n\n03/04/2026,1\n05/06/2026,2\n");
        String ambiguous = "line 2: 03/04/2026 in column d may have the day or the month first; give --date-order";
        importFails(2, ambiguous, dates, "--table", "t");
        tally.succeed("import", dates, "--table", "t", "--date-order", "dmy");
        assertThat(rows("t")).contains("2026-04-03");
        importFails(2, "--delimiter", file("Artikel;Preis, EUR\nApfel;1,50\n"), "--table", "u");
        importFails(2, "--encoding", file("mixed.csv", "a,b\n\u00c3\u00a9,\u00e9\n", "ISO-8859-1"), "--table", "u");
        importFails(2, "--decimal", file("a;b\n1,234;x\n"), "--table", "u");
        importFails(2, "line 3: it has 3 fields", file("a,b\n1,2\n1,2,3\n4,5\n"), "--table", "u");
        importFails(2, "line 3: column n is BIGINT", file("d,n\n2026-01-01,3\n2026-01-01,four\n"), "--table", "t");
        importFails(2, "would round", file("d,n\n2026-01-01,3.5\n"), "--table", "t");
        importFails(2, "line 2", file("x.jsonl", "{\"a\":1}\n{\"a\":}\n", "UTF-8"), "--table", "u");
        assertThat(tally.succeed("sql", "--format", "csv", "-e", "SHOW TABLES; SELECT COUNT(*) n FROM t"))
                .isEqualTo("name,kind\nt,TABLE\nn\n2\n");
    }

    @Test
    void duplicateIsNamedByLineAndTheMendedFileFinishes() throws IOException {
        String rows =
                "k,v\n" + IntStream.range(0, 5000).mapToObj(i -> i + ",same\n").collect(joining());
        importFails(1, "line 5002: duplicate key", file(rows + "7,same\n"), "--table", "t", "--key", "k");
        assertThat(tally.succeed("import", file(rows), "--table", "t"))
                .isEqualTo("imported 1000 rows; 4000 were there already\n");
    }

    @Test
    @Tag("long")
    void killedImportCanBeRunAgainOnATableWithoutAKey() throws Exception {
        String file = file("a,b\n" + "1,twin\n".repeat(100_000));
        try (var first = JavaProcess.tally(home, "import", file, "--table", "t")) {
            Eventually.holds(
                    "it has begun",
                    () -> Integer.parseInt(tally.succeed("count").strip()) > 100);
        }
        assertThat(tally.succeed("import", file, "--table", "t")).contains("were there already");
        assertThat(front.sql().value("SELECT COUNT(*) FROM t")).isEqualTo(100_000L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"csv", "tsv", "json"})
    void hostileTextStaysTextAndComesBack(String format) throws Exception {
        String name = "=x\");drop_table_t;--";
        tally.succeed(
                "import", file("id," + '"' + name.replace("\"", "\"\"") + "\"\n0,a\n"), "--table", "t", "--key", "id");
        List<String> formulas = List.of("=1+1", "+1", "-1", "@a", "\t=1", "'=1", "''@", "'tis");
        List<String> awkward = List.of("", " padded ", "a;=1", "a\r\nb\"", "007", "\033[2J");
        List<String> texts = Stream.concat(formulas.stream(), awkward.stream()).toList();
        Stream<List<Object>> rows = IntStream.range(0, texts.size()).mapToObj(i -> List.of(-1 - i, texts.get(i)));
        front.sql().batch("INSERT INTO t VALUES (?, ?)", rows);
        front.sql().script("INSERT INTO t (id) VALUES (99)");
        String out = pathOf("out." + format);
        tally.succeed("export", "--table", "t", out);
        if (!format.equals("json")) {
            assertThat(Files.readString(Path.of(out))).contains("'=x", "'=1+1", "'-1", "'@a", "''=1", "\n-1");
        }
        tally.succeed("import", out, "--table", "back", "--key", "id");
        assertThat(rows("back")).isEqualTo(rows("t"));
        assertThat(tally.succeed("sql", "-e", "SELECT * FROM t")).doesNotContain("\033", "\r");
    }

    @Test
    void columnThatFallsBackToTextIsPointedOut() throws IOException {
        Commands.Ran ran = tally.run("import", file("id,n\n1,5\n2,6\nTotal,11\n"), "--table", "t");
        assertThat(ran.err()).contains("column id is taken as text, because line 4");
    }

    @Test
    void rowsBecomePlainKeys() throws IOException {
        tally.succeed("import", file(CLEAN), "--key", "id", "--prefix", "user/");
        assertThat(tally.succeed("get", "user/2")).contains("\"full_name\":\"Roe, Jo\"", "\"amount\":-0.25");
        assertThat(tally.succeed("import", file(CLEAN), "--key", "id", "--prefix", "user/"))
                .contains("2 were there already");
        importFails(1, "line 2: duplicate key", file(CLEAN), "--key", "id", "--prefix", "user/", "--value", "zip");
    }

    @Test
    void scriptRunsUpToItsFirstFailure() throws IOException {
        String script = """
                CREATE TABLE t (a INT PRIMARY KEY, b TEXT); -- a; comment
                INSERT INTO t VALUES (10, 'x;y');
                SELECT * FROM t;
                INSERT INTO t VALUES (10, ''); DROP TABLE t""";
        Commands.Ran ran = tally.run(script.getBytes(UTF_8), "sql");
        assertThat(ran.out()).isEqualTo(" a | b\n---+----\n10 | x;y\n(1 row)\n");
        assertThat(ran.code()).isOne();
        assertThat(ran.err()).contains("t_pkey", "23505");
        assertThat(rows("t")).isNotEmpty();
        tally.succeed("data-key", "create", "--hide-keys", pathOf("key"));
        tally.assertFails(2, "without --hide-keys", "sql", "-e", "SELECT 1");
    }
}
