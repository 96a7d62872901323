package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.cell.Space;
import io.tallystick.protocol.past.FeedPosition;
import io.tallystick.protocol.past.Moment;
import io.tallystick.protocol.request.Op;
import io.tallystick.protocol.request.Status;
import io.tallystick.tests.lying.ScriptedHost.Checkpoint;
import io.tallystick.tests.lying.ScriptedHost.Stored;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** R30: only a pruner raises a horizon, cells are dropped only behind it, and nothing before it is answered. */
class HorizonsTest extends KeptShards {
    private long start;
    private FeedPosition beginning;
    private long first;
    private FeedPosition afterFirst;
    private long second;

    @BeforeEach
    void writeTwice() {
        write(put("c/a", "0"));
        start = keep(history("c"), history("c/a"), history("d"));
        beginning = endOfFeed();
        first = write(put("c/a", "1"));
        afterFirst = endOfFeed();
        second = write(put("c/a", "2"));
    }

    @Test
    void pastBeginsWhenKeepingDoes() {
        assertThat(get("c/a", start)).isEqualTo("0");
        assertThat(get("c/a", start - 1)).isEqualTo("BEFORE_HORIZON");
        assertThat(values("c/a", start - 1)).isEqualTo("BEFORE_HORIZON");
        assertThat(values("c/a")).isEqualTo("0 1 2");
    }

    @Test
    void rangeThatIsNotWhollyKeptIsRefused() {
        assertThat(get("b", second)).isEqualTo("NOT_KEPT");
        assertThat(values("b")).isEqualTo("NOT_KEPT");
        assertThat(scan("", Moment.at(second))).isEqualTo("NOT_KEPT");
        assertThat(feed("", beginning).text()).isEqualTo("NOT_KEPT");
        assertThat(outcome(Op.COUNT_AT.request(bytes("c"), bytes("f"), encoded(Moment.at(second)))))
                .isEqualTo("NOT_KEPT");
    }

    @Test
    void pruningNeedsItsOwnGrantWhichAllowsNothingElse() {
        assertThat(outcome(onPrefix(Op.PRUNE, "c", encoded(first)))).isEqualTo("DENIED");
        assertThat(runForHost(0, onPrefix(Op.PRUNE, "c", encoded(first))).status())
                .isEqualTo(Status.DENIED);
        assertThat(prune("d", first)).isEqualTo("DENIED");
        client = pruner;
        assertThat(outcome(Op.PRUNE.request(bytes("c"), bytes("e"), encoded(first))))
                .isEqualTo("DENIED");
        assertThat(List.of(get("c/a"), values("c/a"), scan("c", Moment.at(first)), outcome(put("c/a", "3"))))
                .containsOnly("DENIED");
    }

    @Test
    void onlyAKeptPrefixIsPrunedAndNotIntoTheFuture() {
        assertThat(prune("c/", first)).isEqualTo("NOT_KEPT");
        assertThat(prune("c", time + 1)).isEqualTo("AFTER_CLOCK");
        assertThat(values("c/a")).isEqualTo("0 1 2");
    }

    @Test
    void horizonNeverFalls() {
        prune("c", second);
        assertThat(prune("c", first)).isEqualTo("UNCHANGED");
        assertThat(get("c/a", first)).isEqualTo("BEFORE_HORIZON");
    }

    @Test
    void prunedPastIsRefusedBeforeAndAfterItsCellsAreDropped() {
        prune("c", first);
        for (Runnable next :
                List.<Runnable>of(() -> {}, this::tidy, () -> restart(0, host().log), this::restartFromCheckpoint)) {
            next.run();
            assertThat(List.of(
                            get("c/a", first - 1),
                            scan("c", Moment.at(first - 1)),
                            values("c/a", start),
                            feed("c", beginning).text()))
                    .containsOnly("BEFORE_HORIZON");
            assertThat(values("c/a")).isEqualTo("1 2");
            assertThat(feed("c", afterFirst).text()).isEqualTo("c/a=2 complete");
        }
        assertThat(cellsIn(Space.HISTORY)).hasSize(1);
        assertThat(cellsIn(Space.FEED)).hasSize(1);
    }

    @Test
    void hostAndAClientFromTheFutureGetNothingDropped() {
        time += Duration.ofDays(10_000).toNanos() / 1000;
        write(put("d", "1"));
        assertThat(runForHost(0, tidyRequest(Space.FEED)).status()).isEqualTo(Status.UNCHANGED);
        keep(history("c"));
        tidy();
        assertThat(values("c/a")).isEqualTo("0 1 2");
        assertThat(cellsIn(Space.HISTORY)).hasSize(2);
    }

    @Test
    void onlyTheHostAsksForTidyingAndOnlyBriefly() {
        prune("c", first);
        assertThat(outcome(tidyRequest(Space.FEED))).isEqualTo("DENIED");
        assertThat(runForHost(0, all(tidyRequest(Space.FEED), new byte[Limits.KEY_BYTES]))
                        .status())
                .isEqualTo(Status.TOO_LARGE);
        assertThat(runForHost(0, Arrays.copyOf(tidyRequest(Space.FEED), 2)).status())
                .isEqualTo(Status.MALFORMED);
        assertThat(runForHost(0, Op.RAISE_CLOCK.request(encoded(1))).status()).isEqualTo(Status.DENIED);
    }

    @Test
    void rangeIsRefusedWhereALongerPrefixWithinItIsPrunedFurther() {
        write(put("c/b", "1"));
        prune("c/a", second);
        tidy();
        assertThat(scan("c", Moment.at(first))).isEqualTo("BEFORE_HORIZON");
        assertThat(feed("c", beginning).text()).isEqualTo("BEFORE_HORIZON");
        assertThat(scan("c/b", Moment.at(first))).isEmpty();
        assertThat(feed("c/b", beginning).text()).isEqualTo("c/b=1 complete");
    }

    @Test
    void rangeThatStartsInsideAPrunedPrefixIsRefused() {
        prune("c/a", second);
        assertThat(outcome(Op.COUNT_AT.request(bytes("c/aa"), bytes("c/z"), encoded(Moment.at(first)))))
                .isEqualTo("BEFORE_HORIZON");
    }

    @Test
    void prunedPrefixKeepsItsHorizonWhenTheOwnerListsOthersInItsPlace() {
        prune("c/a", second);
        tidy();
        for (String prefix : List.of("c", "c/a{", "")) {
            keep(history(prefix));
            assertThat(get("c/a", first)).isEqualTo("BEFORE_HORIZON");
            assertThat(feed("c/a{", beginning).text()).isEqualTo("BEFORE_HORIZON");
            assertThat(get("c/a", second)).isEqualTo("2");
        }
    }

    @Test
    void prefixThatIsKeptAgainHasANewHorizonThoughItsOldCellsRemain() {
        keep();
        write(put("c/a", "unrecorded"));
        keep(history("c"));
        assertThat(get("c/a", second)).isEqualTo("BEFORE_HORIZON");
        assertThat(values("c/a")).isEqualTo("unrecorded");
    }

    @Test
    void prefixThatANewGenerationFirstKeepsHasNoEarlierPast() {
        long last = write(put("b", "1"));
        restore(2, List.copyOf(host().log), history("b"), history("c"));
        assertThat(get("b", last - 1)).isEqualTo("BEFORE_HORIZON");
        assertThat(get("b", last)).isEqualTo("1");
        assertThat(values("c/a")).isEqualTo("0 1 2");
    }

    @Test
    void partFromBeforeANewGenerationsHorizonLeavesNoChangeBehindIt() {
        Deal deal = dealWith(put("b", "1"));
        deal.commit();
        write(put("d", "1"));
        List<byte[]> deciders = List.copyOf(hosts.get(DECIDER).log);
        restore(2, List.copyOf(host().log), history("b"));
        hosts.set(DECIDER, new ScriptedHost(cluster, DECIDER).restore(host().current, deciders));
        FeedPosition restored = endOfFeed();

        resolve(0, deal.abort().voucherFor(0));
        assertThat(values("b")).isEqualTo("1");
        assertThat(feed("b", restored).text()).isEqualTo("complete");
    }

    /** Otherwise the part would be applied behind the horizon, and a watch would never learn of it. */
    @Test
    void pruningWaitsForAPartThatMayWriteUnderItsPrefix() {
        dealWith(put("c/b", "1")).commit();
        assertThat(prune("c", write(put("d", "1")))).isEqualTo("LOCKED");
    }

    @Test
    void pruningDuringAPassAndACheckpointStillDropsEveryCell() {
        long many =
                write(IntStream.range(0, 200).mapToObj(i -> put("c/b" + i, "")).toArray(byte[][]::new));
        prune("c", first);
        runForHost(0, tidyRequest(Space.FEED));
        prune("c", many);
        restartFromCheckpoint();
        tidy();
        assertThat(cellsIn(Space.HISTORY)).isEmpty();
        assertThat(host().state.past().cells()).isZero();
    }

    @Test
    void oneRequestDropsOnlyAFewLargeCells() {
        for (int i = 0; i < 8; i++) {
            write(put("c/a", "v".repeat(Limits.VALUE_BYTES)));
        }
        prune("c", clock());
        runForHost(0, tidyRequest(Space.FEED));
        assertThat(cellsIn(Space.HISTORY)).isNotEmpty();
        tidy();
        assertThat(cellsIn(Space.HISTORY)).isEmpty();
    }

    @Test
    void cellThatALieGotDroppedIsBackAfterACrash() {
        prune("c", first);
        String name = cellsIn(Space.FEED).get(1);
        Stored real = host().cells.get(name);
        host().cells.put(name, real.withValue(new String(encoded(first), ISO_8859_1)));
        host().beginOwn(tidyRequest(Space.FEED));
        host().finishRequest();
        host().commit();
        assertThat(cellsIn(Space.FEED)).isEmpty();

        assertCaught(0, Violation.EPOCH_UNBALANCED, host()::certify);
        restart(0, host().log);
        assertThat(feed("c", afterFirst).text()).isEqualTo("c/a=2 complete");
    }

    @Test
    void sealWithAnyByteOfItsPastChangedIsRefused() {
        prune("c", first);
        openSnapshot("c");
        Checkpoint taken = checkpoint();
        String past = new String(host().state.past().bytes(), ISO_8859_1);
        int from = new String(taken.seal(), ISO_8859_1).indexOf(past);
        assertThat(from).isPositive();
        for (int at = from; at < from + past.length(); at++) {
            var changed = new Checkpoint(taken.file(), Stage.flipped(taken.seal(), at), taken.cells());
            assertCaught(0, Violation.FORGED_CHECKPOINT, () -> new ScriptedHost(cluster, 0).follow(changed));
        }
    }

    @Test
    void checkpointWithoutAPastCellOrAFeedCellIsRefused() {
        Checkpoint taken = checkpoint();
        for (int space : List.of(Space.HISTORY, Space.FEED)) {
            var cells = new ArrayList<>(taken.cells());
            cells.remove(host().cells.headMap(cellsIn(space).get(0)).size());
            var changed = new Checkpoint(taken.file(), taken.seal(), cells);
            assertCaught(0, Violation.CHECKPOINT_MISMATCH, () -> new ScriptedHost(cluster, 0).follow(changed));
        }
    }
}
