package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.commit.Voucher;
import io.tallystick.protocol.crypto.SigningKey;
import io.tallystick.protocol.past.FeedPosition;
import io.tallystick.protocol.past.HistoryPage;
import io.tallystick.protocol.past.Moment;
import io.tallystick.protocol.past.Rows;
import io.tallystick.protocol.past.Span;
import io.tallystick.protocol.request.Op;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** R27 and R29: an answer about the past never changes, sees whole transactions, and stays within its client's grant. */
class PastReadsTest extends KeptShards {
    private long start;

    @BeforeEach
    void keepEverything() {
        start = keep(history(""));
    }

    @Test
    void readAsOfATimeIncludesTheWriteOfThatMicrosecondAndNoLaterOne() {
        long first = write(put("c", "1"));
        long second = write(delete("c"));
        assertThat(List.of(get("c", first - 1), get("c", first), get("c", second - 1), get("c", second)))
                .containsExactly("absent", "1", "1", "absent");
    }

    @Test
    void readBeyondTheClockIsRefusedWhateverTheClientsTime() {
        time += 5000;
        Moment next = Moment.at(clock() + 1);
        for (byte[] read : readsOf("c", next)) {
            assertThat(outcome(read)).isEqualTo("AFTER_CLOCK");
        }
    }

    @Test
    void raisedClockKeepsLaterWritesOutOfTheAnswerThroughACrash() {
        long asked = time += 5000;
        assertThat(as(cluster.clerk, () -> outcome(Op.RAISE_CLOCK.request(encoded(asked)))))
                .isEqualTo("WRITTEN");
        assertThat(get("c", asked)).isEqualTo("absent");

        restart(0, host().log);
        time = NOON;
        write(put("c", "late"));
        assertThat(get("c", asked)).isEqualTo("absent");
    }

    @Test
    void logWithoutTheRaisingOfTheClockIsARollback() {
        List<byte[]> before = List.copyOf(host().log);
        run(0, Op.RAISE_CLOCK.request(encoded(time += 5000)));
        assertCaught(0, Violation.ROLLBACK, () -> restart(0, before));
    }

    @Test
    void clockIsRaisedNeitherBeyondTheClientsTimeNorForNothing() {
        time += 5000;
        assertThat(outcome(Op.RAISE_CLOCK.request(encoded(time + 1)))).isEqualTo("AFTER_CLOCK");
        assertThat(outcome(Op.RAISE_CLOCK.request(encoded(start)))).isEqualTo("UNCHANGED");
        assertThat(clock()).isEqualTo(start);
    }

    @Test
    void historyVouchesForNoTimeBeyondTheClock() {
        long last = write(put("c", "1"));
        time += 5000;
        assertThat(page("c").through).isEqualTo(last);
        assertThat(values("c", Long.MAX_VALUE)).isEqualTo("1");
    }

    @Test
    void partHasItsCommitsTimeEvenWhereTheClockHasPassedIt() {
        Voucher commit = dealWith(put("c", "1")).commit().voucherFor(0);
        long later = write(put("d", "1"));
        resolve(0, commit);
        assertThat(clock()).isEqualTo(later).isGreaterThan(commit.time);

        assertThat(get("c", commit.time - 1)).isEqualTo("absent");
        assertThat(get("c", commit.time)).isEqualTo("1");
    }

    @Test
    void partRaisesAClockThatIsBehindItsCommit() {
        Deal deal = dealWith(put("c", "1"));
        Voucher vote = deal.prepare(0);
        time += 5000;
        resolve(0, deal.decide(vote).voucherFor(0));
        assertThat(clock()).isEqualTo(time);
    }

    @Test
    void readWaitsForAPartThatCouldCommitAtOrBeforeItsTime() {
        Voucher vote = dealWith(put("c", "1")).prepare(0);
        write(put("d", "1"));
        dealWith(put("e", "1")).prepare(0);

        for (byte[] read : readsOf("c", Moment.at(vote.time + 1))) {
            assertThat(outcome(read)).isEqualTo("LOCKED");
        }
        assertThat(values("c")).isEqualTo("LOCKED");
        assertThat(get("c", vote.time)).isEqualTo("absent");
        assertThat(get("d", clock())).isEqualTo("1");
    }

    @Test
    void pastOutsideTheGrantIsDenied() {
        write(put("a", "secret"));
        Moment snapshot = openSnapshot("");
        var requests = new ArrayList<byte[]>();
        for (String prefix : List.of("a", "")) {
            requests.addAll(readsOf(prefix, Moment.at(clock())));
            requests.addAll(readsOf(prefix, snapshot));
            requests.add(historyRequest(prefix, start));
            requests.add(feedRequest(prefix, FeedPosition.NOW));
            requests.add(onPrefix(Op.LISTEN, prefix, encoded(1)));
        }
        for (SigningKey other : List.of(cluster.clerk, pruner)) {
            client = other;
            assertThat(requests)
                    .allSatisfy(request -> assertThat(outcome(request)).isEqualTo("DENIED"));
            assertThat(outcome(tryToOpenSnapshot("a"))).isEqualTo("DENIED");
        }
    }

    @Test
    void scanShowsNoNeighbourOfItsRange() {
        long then = write(put("a", "secret"), put("b", "1"), put("d", "secret"));
        write(delete("a"), delete("b"), delete("d"));
        client = cluster.clerk;
        for (Op op : List.of(Op.SCAN_AT, Op.REVERSE_SCAN_AT)) {
            Rows rows = Rows.read(
                    new Reader(run(0, scanRequest(op, "b", Moment.at(then), 1)).payload()));
            assertThat(texts(rows)).containsExactly("b=1");
            assertThat(rows.isComplete()).isTrue();
        }
    }

    /** The keys are prefixes of each other and hold zeros, and small limits end the requests at every kind of place. */
    @Test
    void scansOfEveryEarlierMomentAgreeWithWhatWasThere() {
        var random = new Random(1);
        List<String> names = List.of("c", "c\0", "c\0\0", "c\0\1", "c\1", "ca", "cb", "cc");
        var now = new TreeMap<String, String>();
        var moments = new ArrayList<Moment>();
        var states = new ArrayList<List<String>>();
        for (int i = 0; i < 48; i++) {
            String name = names.get(random.nextInt(names.size()));
            String stored = new String(key(name), UTF_8);
            byte[] operation = now.remove(stored) != null && random.nextBoolean() ? delete(name) : put(name, "" + i);
            if (Op.of(operation[0]) == Op.PUT) {
                now.put(stored, name + "=" + i);
            }
            if (i % 5 == 0) {
                resolve(0, dealWith(operation).commit().voucherFor(0));
            } else {
                write(operation);
            }
            if (i % 6 == 0) {
                moments.add(i % 12 == 0 ? Moment.at(clock()) : openSnapshot("c"));
                states.add(List.copyOf(now.values()));
            }
        }
        for (int i = 0; i < moments.size(); i++) {
            for (int limit : List.of(1, 2, 100)) {
                assertThat(walk(moments.get(i), limit, false)).isEqualTo(states.get(i));
                assertThat(walk(moments.get(i), limit, true)).isEqualTo(states.get(i));
            }
        }
    }

    @Test
    void scanHoldsOnlyAFewLargeOldValuesAtOnce() {
        List<String> names = List.of("c1", "c2", "c3", "c4");
        names.forEach(name -> write(put(name, "v".repeat(Limits.SCAN_BYTES))));
        Moment then = Moment.at(clock());
        names.forEach(name -> write(delete(name)));

        Rows rows = Rows.read(
                new Reader(run(0, scanRequest(Op.SCAN_AT, "c", then, 100)).payload()));
        assertThat(rows.isComplete()).isFalse();
        assertThat(walk(then, 100, false).size()).isEqualTo(names.size());
    }

    @Test
    void pagesOfAHistoryAdjoinInBothDirections() {
        long first = write(put("c", "1"));
        long second = write(put("c", "2"));
        write(put("c", "3"));

        HistoryPage oldest = onePage(false);
        assertThat(List.of(oldest.after, oldest.changes.get(0).time, oldest.through))
                .containsExactly(start, first, second - 1);
        assertThat(text(oldest.changes.get(0).value)).isEqualTo("1");
        HistoryPage newest = onePage(true);
        assertThat(List.of(newest.after, newest.through)).containsExactly(second, clock());
        assertThat(text(newest.held.value)).isEqualTo("2");
        assertThat(oldest.more && newest.more).isTrue();
    }

    private HistoryPage onePage(boolean newest) {
        byte[] request = Op.HISTORY.request(key("c"), HistoryPage.argument(start, Long.MAX_VALUE, 1, newest));
        return HistoryPage.read(key("c"), new Reader(run(0, request).payload()));
    }

    /** The rows of the prefix c in key order, from as many requests as that takes. */
    private List<String> walk(Moment moment, int limit, boolean inReverse) {
        var found = new ArrayList<String>();
        Span rest = Span.ofPrefix(bytes("c"));
        for (int requests = 0; requests < 20; requests++) {
            byte[] argument = moment.write(new Buffer()).i32(limit).toArray();
            byte[] request = (inReverse ? Op.REVERSE_SCAN_AT : Op.SCAN_AT).request(rest.from, rest.to, argument);
            Rows rows = Rows.read(new Reader(runProvisionally(0, request).payload()));
            assertThat(rows.all.size()).isLessThanOrEqualTo(limit);
            texts(rows).forEach(row -> found.add(inReverse ? 0 : found.size(), row));
            if (rows.isComplete()) {
                return found;
            }
            rest = inReverse ? new Span(rest.from, Bytes.successor(rows.resumeKey)) : new Span(rows.resumeKey, rest.to);
        }
        throw new AssertionError("the scan makes no progress");
    }

    private List<byte[]> readsOf(String prefix, Moment moment) {
        return List.of(
                getRequest(prefix, moment),
                scanRequest(Op.SCAN_AT, prefix, moment, 10),
                scanRequest(Op.REVERSE_SCAN_AT, prefix, moment, 10),
                onPrefix(Op.COUNT_AT, prefix, encoded(moment)));
    }
}
