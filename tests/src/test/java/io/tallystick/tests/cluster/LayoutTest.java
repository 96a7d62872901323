package io.tallystick.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.node.peer.Layout;
import io.tallystick.node.peer.Site;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.NewerFormatException;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.crypto.SigningKey;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Where shards are put, and the file that says so. */
class LayoutTest {
    @Test
    void replicasAndLeadersStayEvenAsNodesComeAndGo() {
        for (int seed = 0; seed < 300; seed++) {
            var random = new Random(seed);
            int nodes = 3 + random.nextInt(8);
            Layout layout = layout(nodes, nodes * (1 + random.nextInt(4)) + random.nextInt(3));
            for (int step = 0; step < 6; step++) {
                assertEven(layout, "seed " + seed);
                List<Site> active = layout.activeSites();
                layout = (active.size() > 3 && random.nextBoolean()
                                ? layout.withLeaving(active.get(random.nextInt(active.size()))
                                        .number())
                                : layout.adding(site(layout.nextNode())))
                        .rebalanced();
            }
        }
    }

    private static void assertEven(Layout layout, String seed) {
        List<Integer> active = layout.activeSites().stream().map(Site::number).toList();
        assertThat(layout.shards())
                .as(seed)
                .allSatisfy(nodes ->
                        assertThat(nodes).hasSize(3).doesNotHaveDuplicates().isSubsetOf(active));
        LongSummaryStatistics kept = active.stream()
                .mapToLong(node -> layout.shards().stream()
                        .filter(nodes -> nodes.contains(node))
                        .count())
                .summaryStatistics();
        LongSummaryStatistics led = active.stream()
                .mapToLong(node -> layout.shards().stream()
                        .filter(nodes -> nodes.get(0).equals(node))
                        .count())
                .summaryStatistics();
        assertThat(kept.getMax() - kept.getMin()).as(seed).isLessThanOrEqualTo(1);
        assertThat(led.getMax() - led.getMin()).as(seed).isLessThanOrEqualTo(1);
    }

    @Test
    void newNodeTakesOnlyItsShareAndNothingElseMoves() {
        Layout before = layout(5, 20);
        Layout after = before.adding(site(5)).rebalanced();
        List<Integer> arrivals = IntStream.range(0, 20)
                .boxed()
                .flatMap(shard -> after.nodesOf(shard).stream()
                        .filter(node -> !before.nodesOf(shard).contains(node)))
                .toList();
        assertThat(arrivals).hasSize(10).containsOnly(5);
    }

    @Test
    void textIsReadBackAndANodeThatIsNotListedIsRefused() {
        Layout layout = layout(4, 3).withLeaving(3).rebalanced().nextVersion();
        assertThat(Layout.parse(layout.text())).isEqualTo(layout);
        for (String wrong : List.of("counter 0 1 7", "counter 0 1 1")) {
            assertThatThrownBy(() -> Layout.parse(layout.text().replace("counter 0 1 2", wrong)))
                    .isInstanceOf(MalformedException.class)
                    .hasMessageContaining("line 10");
        }
        assertThatThrownBy(() -> Layout.parse(layout.text().replace("layout 1", "layout 2")))
                .isInstanceOf(NewerFormatException.class);
    }

    static Layout layout(int nodes, int shards) {
        return Layout.first(IntStream.range(0, nodes).mapToObj(LayoutTest::site).toList(), true, false, shards, 3, 3);
    }

    private static Site site(int number) {
        return new Site(
                number,
                new Address("db" + number, 7420),
                new Address("db" + number, 7421),
                new SigningKey(new byte[32]).publicKey(),
                false);
    }
}
