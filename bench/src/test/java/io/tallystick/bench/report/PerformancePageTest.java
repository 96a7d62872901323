package io.tallystick.bench.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PerformancePageTest {
    private static final String SQL_TABLE = """
            <!-- tally bench sql -->
            | costs $1 \\ |
            <!-- end -->
            """;

    private PerformancePage page;

    @BeforeEach
    void writePage(@TempDir Path directory) throws IOException {
        String text = "Before\n<!-- tally bench engine uniform -->\nold\n<!-- end -->\nBetween\n" + SQL_TABLE;
        page = new PerformancePage(Files.writeString(directory.resolve("performance.md"), text));
    }

    @Test
    void replacesOnlyTheTablesOfTheSuitesThatRan() throws IOException {
        page.write(
                Map.of(
                        "uniform", List.of(new Row("second", 30, 25, "ms", Target.atMost(1))),
                        "engine",
                                List.of(new Row(
                                        "first $1", 1_234_567, 2e6, "ops/s", Target.atLeast(0.5), 881_600_000))),
                "Here.");

        assertThat(page.file()).hasContent("""
                        Before
                        <!-- tally bench engine uniform -->
                        | Row | Ours | Baseline | Ratio | Target | Met | Worst delay |
                        |---|---|---|---|---|---|---|
                        | first $1 | 1,230,000 ops/s | 2,000,000 ops/s | 0.62 | >= 0.5 | yes | 882 ms |
                        | second | 30.0 ms | 25.0 ms | 1.20 | <= 1.0 | no |  |

                        Here.
                        <!-- end -->
                        Between
                        """ + SQL_TABLE);
    }

    @Test
    void keepsATableUntilAllItsSuitesHaveRun() throws IOException {
        String before = Files.readString(page.file());
        page.write(Map.of("engine", List.of(new Row("first", 1, 1, "s", Target.NONE))), "Here.");
        assertThat(page.file()).hasContent(before);
    }

    @Test
    void refusesARunWhoseRowsWouldBeLost() throws IOException {
        page.requireTablesFor(List.of("uniform", "engine"));
        assertThatThrownBy(() -> page.requireTablesFor(List.of("engine", "sql")))
                .hasMessageContaining("engine, uniform");
        assertThatThrownBy(() -> page.requireTablesFor(List.of("disk"))).hasMessageContaining("no table for disk");
    }
}
