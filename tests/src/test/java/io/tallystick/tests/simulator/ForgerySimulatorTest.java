package io.tallystick.tests.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.secrecy.DataKeys;
import io.tallystick.protocol.cluster.DataKeyName;
import io.tallystick.tests.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code -Dtallystick.forgerySeeds} {@link Seeds}. */
class ForgerySimulatorTest {
    private static final int SEEDS = Seeds.count("tallystick.forgerySeeds", 100);

    private DataKeyName dataKey;

    @BeforeEach
    void writeDataKey(@TempDir Path directory) throws IOException {
        String text = DataKeys.generate(false, TestCluster.seeded(0)).revealText();
        dataKey = new DataKeyName(
                Files.writeString(directory.resolve("data.key"), text).toString(), "");
    }

    @Test
    @Timeout(value = 3, unit = TimeUnit.HOURS)
    @Tag("seeds")
    void noForgeryOutlastsTheCrashThatHidesIt() {
        ForgerySimulation.Tally total = Seeds.sum(SEEDS, this::run, ForgerySimulation.Tally::plus);
        Books.Totals books = total.books();
        assertThat(List.of(books.lastingOrders(), books.finalReads(), total.finalResults(), total.forgeries()))
                .allMatch(count -> count >= Seeds.least(SEEDS, 10L * SEEDS));
        assertThat(List.of(books.misledOrders(), total.alarms(), total.droppedRecords()))
                .allMatch(count -> count >= Seeds.least(SEEDS, SEEDS));
        assertThat(total.crashes() - total.alarms())
                .as("crashes before it was caught")
                .isGreaterThanOrEqualTo(Seeds.least(SEEDS, 2L * SEEDS));
    }

    @Test
    void seedDecidesTheRun() {
        assertThat(run(7)).isEqualTo(run(7)).isNotEqualTo(run(9));
    }

    private ForgerySimulation.Tally run(long seed) {
        return new ForgerySimulation(seed, dataKey).run();
    }
}
