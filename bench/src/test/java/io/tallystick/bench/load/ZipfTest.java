package io.tallystick.bench.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import site.ycsb.generator.ZipfianGenerator;

class ZipfTest {
    private static final int ITEMS = 1_000_000;
    private static final int DRAWS = 1_000_000;

    /** Each share has a standard error under 0.0005, so the tolerance is ten of those. */
    @Test
    void drawsRanksAsYcsbDoes() {
        var stock = new ZipfianGenerator(ITEMS);
        long[] theirs = LongStream.generate(stock::nextValue).limit(DRAWS).toArray();
        var zipf = new Zipf(ITEMS);
        long[] ours = IntStream.range(0, DRAWS)
                .mapToLong(i -> zipf.rank((i + 0.5) / DRAWS))
                .toArray();
        for (long top = 1; top <= ITEMS; top *= 10) {
            assertThat(share(ours, top))
                    .as("the share of the top %d", top)
                    .isCloseTo(share(theirs, top), org.assertj.core.data.Offset.offset(0.005));
        }
    }

    private static double share(long[] ranks, long top) {
        return (double) LongStream.of(ranks).filter(rank -> rank < top).count() / ranks.length;
    }
}
