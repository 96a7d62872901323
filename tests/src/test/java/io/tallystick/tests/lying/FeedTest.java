package io.tallystick.tests.lying;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.commit.Voucher;
import io.tallystick.protocol.past.FeedPosition;
import io.tallystick.protocol.request.Op;
import io.tallystick.protocol.request.ShardState;
import io.tallystick.protocol.verifier.CheckpointSeal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** R29 and R31: the feed gives each change of a range once, and says "no more" only when that is so. */
class FeedTest extends KeptShards {
    private FeedPosition start;

    @BeforeEach
    void keepEverything() {
        keep(history(""));
        start = feed("c", FeedPosition.NOW).reached();
    }

    @Test
    void changesComeOnceAndInOrderWithTheValuesThatTheyWrote() {
        write(put("c2", "1"));
        write(put("c1", "2"), delete("c2"));
        Fed first = feed("c", start);
        assertThat(first.text()).isEqualTo("c2=1 c1=2 c2=absent complete");
        assertThat(feed("c", first.reached()).text()).isEqualTo("complete");

        restart(0, host().log);
        write(put("c1", "3"));
        restartFromCheckpoint();
        write(put("c1", "4"));
        assertThat(feed("c", first.reached()).text()).isEqualTo("c1=3 c1=4 complete");
    }

    @Test
    void changeOutsideTheRangeIsNotShown() {
        write(put("a", "secret"), put("b", "1"), put("d", "secret"));
        assertThat(as(cluster.clerk, () -> feed("b", start)).text()).isEqualTo("b=1 complete");
    }

    @Test
    void commitThatIsStillToBeAppliedIsNeitherDeniedNorPassedOver() {
        Voucher commit = dealWith(put("c1", "early")).commit().voucherFor(0);
        write(put("c2", "late"));
        Fed first = feed("c", start);
        assertThat(first.text()).isEqualTo("c2=late locked");
        assertThat(feed("c2", first.reached()).text()).isEqualTo("complete");

        resolve(0, commit);
        assertThat(feed("c", first.reached()).text()).isEqualTo("c1=early complete");
    }

    @Test
    void watchDoesNotStartWhileAPartMayWriteInItsRange() {
        dealWith(put("c1", "1")).commit();
        assertThat(feed("c", FeedPosition.NOW).text()).isEqualTo("LOCKED");
        assertThat(outcome(onPrefix(Op.LISTEN, "c", encoded(1)))).isEqualTo("UNCHANGED");
    }

    @Test
    void readThatRunsOutOfRoomSaysSoAndLosesNothing() {
        for (int i = 0; i < 4; i++) {
            write(put("c" + i, "v".repeat(Limits.SCAN_BYTES)));
        }
        var pages = new ArrayList<>(List.of(feed("c", start)));
        while (pages.get(pages.size() - 1).text().endsWith("partial")) {
            pages.add(feed("c", pages.get(pages.size() - 1).reached()));
        }
        assertThat(pages.size()).isGreaterThan(1);
        assertThat(pages.stream()
                        .map(page -> page.text().replaceAll("=v+|partial", ""))
                        .collect(Collectors.joining()))
                .isEqualTo("c0 c1 c2 c3 complete");
    }

    @Test
    void longRunOfOtherKeysChangesIsNotTakenForTheEnd() {
        write(IntStream.range(0, 1024).mapToObj(i -> put("a" + i, "")).toArray(byte[][]::new));
        write(put("c", "1"));
        Fed first = feed("c", start);
        assertThat(first.text()).isEqualTo("partial");
        assertThat(feed("c", first.reached()).text()).isEqualTo("c=1 complete");
    }

    @Test
    void positionThatTheShardNeverGaveIsRefused() {
        assertThat(feed("c", new FeedPosition(start.generation, start.number + 1))
                        .text())
                .isEqualTo("UNKNOWN_POSITION");
        assertThat(feed("c", new FeedPosition(start.generation + 1, start.number))
                        .text())
                .isEqualTo("UNKNOWN_POSITION");
        assertThat(feed("c", new FeedPosition(start.generation, -2)).text()).isEqualTo("BEFORE_HORIZON");
    }

    @Test
    void positionThatARestoreDroppedIsRefusedOnceItsNumberIsUsedAgain() {
        write(put("c", "saved"));
        FeedPosition saved = endOfFeed();
        List<byte[]> backup = List.copyOf(host().log);
        write(put("c", "dropped"));
        FeedPosition dropped = endOfFeed();

        restore(2, backup, history(""));
        write(put("c", "new"));
        assertThat(feed("c", dropped).text()).isEqualTo("UNKNOWN_POSITION");
        assertThat(feed("c", saved).text()).isEqualTo("c=new complete");

        var loaded = new ShardState(0, host().state.cluster());
        new CheckpointSeal(checkpoint().seal()).restore(loaded);
        assertThat(loaded.past().contains(saved)).isTrue();
        assertThat(loaded.past().contains(dropped)).isFalse();
    }

    @Test
    void watchDoesNotPassOverATimeInWhichItsKeysWereNotKept() {
        keep();
        assertThat(feed("c", start).text()).isEqualTo("NOT_KEPT");
        write(put("c", "unrecorded"));
        keep(history(""));
        assertThat(feed("c", start).text()).isEqualTo("BEFORE_HORIZON");
    }
}
