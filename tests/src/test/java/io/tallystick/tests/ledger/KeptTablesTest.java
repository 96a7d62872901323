package io.tallystick.tests.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** SQL on tables and databases that {@code tally keep} has named. */
class KeptTablesTest extends ServerFixture {
    @BeforeEach
    void createTables() {
        sql("CREATE TABLE journal (id INT PRIMARY KEY, note TEXT); CREATE TABLE drafts (id INT PRIMARY KEY)");
        sql("INSERT INTO journal VALUES (1, 'first'); INSERT INTO drafts VALUES (1)");
    }

    @Test
    void appendOnlyTableTakesOnlyInserts() {
        tally.assertFails(2, "there is no table", "keep", "add", "--table", "missing");
        tally.succeed("keep", "add", "--table", "journal", "--append-only");
        sql("INSERT INTO journal VALUES (2, 'second'); DELETE FROM drafts");
        tally.assertFails(2, "append-only", "sql", "-e", "UPDATE journal SET note = 'forged'");
        tally.assertFails(2, "append-only", "sql", "-e", "DELETE FROM journal WHERE id = 2");
        assertThat(sql("SELECT note FROM journal ORDER BY id").lines()).containsExactly("note", "first", "second");

        tally.succeed("keep", "remove", "--table", "journal");
        assertThat(tally.succeed("keep", "list")).isEmpty();
        sql("DELETE FROM journal");
    }

    @Test
    void refusedDropOfAnAppendOnlyTableChangesNothing() {
        tally.succeed("keep", "add", "--table", "journal", "--append-only");
        tally.assertFails(2, "append-only", "sql", "-e", "DROP TABLE journal");
        assertThat(sql("SELECT note FROM journal").lines()).containsExactly("note", "first");
        sql("DROP TABLE drafts");
    }

    @Test
    void keptDatabaseHasAPastAndOthersHaveNone() {
        tally.assertFails(2, "name a --table", "keep", "add", "--database", "main", "--append-only");
        tally.succeed("keep", "add", "--database", "main");
        String prefix = "sql:{main}";
        assertThat(tally.succeed("keep", "list")).isEqualTo(prefix + "\thistory\n");
        String before = tally.succeed("scan", "--prefix", prefix);
        String then = Instant.now().toString();
        sql("UPDATE journal SET note = 'changed'; DROP TABLE drafts");
        assertThat(tally.succeed("scan", "--prefix", prefix)).isNotEqualTo(before);
        assertThat(tally.succeed("scan", "--prefix", prefix, "--as-of", then)).isEqualTo(before);
        tally.assertFails(2, "is not kept", "count", "--prefix", "sql:{other}", "--as-of", then);

        tally.succeed(
                "keep", "prune", "--database", "main", "--before", Instant.now().toString());
        tally.assertFails(2, "begins at", "count", "--prefix", prefix, "--as-of", then);
    }

    private String sql(String statements) {
        return tally.succeed("sql", "--format", "csv", "-e", statements);
    }
}
