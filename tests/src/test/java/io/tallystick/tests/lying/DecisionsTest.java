package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.protocol.Position;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.commit.CommitRequest;
import io.tallystick.protocol.commit.Id;
import io.tallystick.protocol.commit.Ruling;
import io.tallystick.protocol.commit.Voucher;
import io.tallystick.protocol.request.Decline;
import io.tallystick.protocol.request.Item;
import io.tallystick.protocol.request.Op;
import io.tallystick.protocol.request.Status;
import io.tallystick.protocol.verifier.RecordHeader;
import io.tallystick.protocol.verifier.TimeEntry;
import io.tallystick.tests.lying.ScriptedHost.Checkpoint;
import io.tallystick.tests.support.Keyspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** R23 to R25, and R27: a transaction is decided once, each part follows that decision, and nothing needed is forgotten. */
class DecisionsTest extends ThreeShards {
    private static final byte[] NO_BOUND = new byte[0];

    @Test
    void commitAppliesEveryPartUnderOneVersion() {
        Told decided = transfer("a").commit();
        assertThat(decided.ruling()).isEqualTo(Ruling.RAN);
        assertThat(List.of(read(0), read(1), read(DECIDER))).containsExactly("LOCKED", "LOCKED", "a");
        for (int shard = 0; shard < DECIDER; shard++) {
            resolve(shard, decided.voucherFor(shard));
            assertThat(run(shard, Op.GET.request(key(shard))).payload())
                    .isEqualTo(run(DECIDER, Op.GET.request(key(DECIDER))).payload());
        }
    }

    @Test
    void deciderNeedsAVoteForThisIdFromEachOtherShard() {
        Deal other = new Deal(Map.of(
                1, Op.GET.request(bytes(Keyspace.keyOn(cluster.file.topology(), 1, "d"))), DECIDER, put(DECIDER, "b")));
        Voucher othersVote = other.prepare(1);
        Deal deal = transfer("a");
        Voucher vote = deal.prepare(0);
        for (Voucher[] votes : new Voucher[][] {{}, {vote}, {vote, vote}, {vote, othersVote}, {vote, report(1)}}) {
            assertThat(deal.decide(votes).status()).isEqualTo(Status.MALFORMED);
        }
        assertThat(read(DECIDER)).isEqualTo("absent");
    }

    @Test
    void onlyTheDeciderDecides() {
        Deal deal = transfer("a");
        Voucher first = deal.prepare(0);
        Voucher second = deal.prepare(1);
        assertThat(runForHost(1, CommitRequest.inquire(first)).status()).isEqualTo(Status.MALFORMED);
        assertThat(run(1, CommitRequest.decide(List.of(first, second), deal.start, deal.plan, deal.parts.get(1)))
                        .status())
                .isEqualTo(Status.MALFORMED);
        assertThat(resolve(
                        0,
                        run(1, CommitRequest.abort(deal.start, deal.plan.digest()))
                                .voucher()))
                .isEqualTo(Status.UNCHANGED);
        assertThat(deal.decide(first, second).ruling()).isEqualTo(Ruling.RAN);
    }

    @Test
    void onlyAVotePassesForOne() {
        Deal deal = transfer("a");
        Voucher first = deal.prepare(0);
        var sealed = new Buffer();
        Voucher.aborted(1, deal.id).seal(Position.NONE, cluster.secret.commitKey(cluster.file.topology()), sealed);
        assertThat(deal.decide(first, new Voucher(new Reader(sealed.toArray()))).status())
                .isEqualTo(Status.MALFORMED);

        // Were a commit taken for an inquiry, shard 1 would vouch for an abort, and shard 0 would drop its part.
        Voucher commit = deal.decide(first, deal.prepare(1)).voucherFor(1);
        Told inquired = runForHost(1, CommitRequest.inquire(commit));
        assertThat(inquired.status()).isEqualTo(Status.MALFORMED);
        assertThat(inquired.vouchers()).isEmpty();
    }

    @Test
    void hostCannotRaiseTheFloorAboveTheClock() {
        transfer("a").abort();
        assertThat(forget()).isZero();
        time += 1;
        assertThat(transfer("b").commit().ruling()).isEqualTo(Ruling.RAN);
    }

    @Test
    void abortedTransactionCannotCommit() {
        Deal deal = transfer("a");
        Voucher first = deal.prepare(0);
        Voucher second = deal.prepare(1);
        resolve(0, runForHost(DECIDER, CommitRequest.inquire(first)).voucher());
        assertThat(deal.decide(first, second).ruling()).isEqualTo(Ruling.ABORTED);
        assertThat(List.of(read(0), read(DECIDER))).containsOnly("absent");
    }

    @Test
    void committedTransactionCanBeNeitherAbortedNorRunAgain() {
        Deal deal = transfer("a");
        Voucher first = deal.prepare(0);
        Voucher second = deal.prepare(1);
        deal.decide(first, second);
        run(DECIDER, put(DECIDER, "later"));
        assertThat(deal.abort().ruling()).isEqualTo(Ruling.COMMITTED);
        assertThat(deal.decide(first, second).ruling()).isEqualTo(Ruling.COMMITTED);
        resolve(1, runForHost(DECIDER, CommitRequest.inquire(second)).voucher());
        assertThat(List.of(read(1), read(DECIDER))).containsExactly("a", "later");
    }

    @Test
    void hostThatHidesACommitGetsNoAbortForIt() {
        Deal deal = transfer("a");
        deal.commit();
        ScriptedHost host = hosts.get(DECIDER);
        byte[] abort = CommitRequest.abort(deal.start, deal.plan.digest());
        ScriptedHost.Stored last = host.cells.lowerEntry(ScriptedHost.DECISIONS).getValue();
        ScriptedHost.Stored hiding = last.forged(new String(key(DECIDER), UTF_8), "", "a");
        Told told = runProvisionally(DECIDER, abort, () -> {
            host.stepAndForget(hiding);
            host.stepAndForget(hiding);
        });
        assertThat(told.ruling()).isEqualTo(Ruling.ABORTED);
        assertThat(notice(DECIDER)).isEmpty();
        assertCaught(DECIDER, Violation.EPOCH_UNBALANCED, host::certify);
        assertCaught(DECIDER, Violation.REPLAY_MISMATCH, () -> restart(DECIDER, host.log));
    }

    @Test
    void commitInALostTailWasNeverVouchedFor() {
        Deal deal = transfer("a");
        Voucher first = deal.prepare(0);
        List<byte[]> before = List.copyOf(hosts.get(DECIDER).log);
        assertThat(runProvisionally(DECIDER, deal.decideRequest(first, deal.prepare(1)))
                        .vouchers())
                .isEmpty();
        restart(DECIDER, before);
        resolve(0, deal.abort().voucher());
        assertThat(List.of(read(0), read(DECIDER))).containsOnly("absent");
    }

    @Test
    void failedCompareOnTheDeciderIsAnAbort() {
        var deal = new Deal(Map.of(0, put(0, "a"), DECIDER, Op.IF_PRESENT.request(key(DECIDER))));
        Voucher vote = deal.prepare(0);
        Told failed = deal.decide(vote);
        assertThat(failed.ruling()).isEqualTo(Ruling.COMPARE_FAILED);
        run(DECIDER, put(DECIDER, "now present"));
        assertThat(deal.decide(vote).ruling()).isEqualTo(Ruling.ABORTED);
        resolve(0, failed.voucher());
        assertThat(read(0)).isEqualTo("absent");
    }

    @Test
    void onlyATransactionThatWritesNowhereGoesUnrecorded() {
        var reading = new Deal(Map.of(0, Op.GET.request(key(0)), DECIDER, Op.GET.request(key(DECIDER))));
        resolve(0, reading.commit().voucher());
        assertThat(hosts.get(DECIDER).state.decisions()).isZero();
        var writing = new Deal(Map.of(0, put(0, "a"), DECIDER, Op.GET.request(key(DECIDER))));
        resolve(0, writing.commit().voucher());
        assertThat(read(0)).isEqualTo("a");
    }

    @Test
    void clientAbortsOnlyItsOwnAndMakesNoRequestOfTheHosts() {
        Deal deal = transfer("a");
        Voucher first = deal.prepare(0);
        client = cluster.clerk;
        assertThat(resolve(0, deal.abort().voucher())).isEqualTo(Status.UNCHANGED);
        for (byte[] request : List.of(
                CommitRequest.inquire(first), CommitRequest.report(), CommitRequest.forget(List.of(), time, Id.NONE))) {
            assertThat(run(DECIDER, request).status()).isEqualTo(Status.DENIED);
        }
        client = cluster.admin;
        assertThat(deal.decide(first, deal.prepare(1)).ruling()).isEqualTo(Ruling.RAN);
    }

    @Test
    void hostMakesNoRequestOfAClients() {
        Deal deal = transfer("a");
        for (byte[] request : List.of(
                put(0, "a"),
                Op.GET.request(key(0)),
                deal.prepareRequest(0),
                CommitRequest.abort(0, deal.plan.digest()))) {
            assertThat(runForHost(0, request).status()).isEqualTo(Status.DENIED);
        }
    }

    @Test
    void partIsResolvedByNothingButItsOwnDecision() {
        Deal deal = transfer("a");
        Voucher first = deal.prepare(0);
        Told decided = deal.decide(first, deal.prepare(1));
        for (Voucher voucher : List.of(
                first,
                report(DECIDER),
                decided.voucherFor(1),
                transfer("b").abort().voucher())) {
            assertThat(resolve(0, voucher)).isEqualTo(Status.UNCHANGED);
        }
        assertThat(read(0)).isEqualTo("LOCKED");
    }

    @Test
    void replayedCommitDropsAPartThatWasPreparedAgain() {
        Deal deal = transfer("a");
        Voucher commit = deal.commit().voucherFor(0);
        resolve(0, commit);
        run(0, put(0, "later"));
        deal.prepare(0);
        resolve(0, commit);
        assertThat(read(0)).isEqualTo("later");
    }

    @Test
    void commitIsKeptUntilEveryShardHasResolvedIt() {
        Voucher early = report(1);
        Deal deal = transfer("a");
        Voucher first = deal.prepare(0);
        Voucher second = deal.prepare(1);
        Told decided = deal.decide(first, second);
        resolve(0, decided.voucherFor(0));
        var later = new Deal(Map.of(
                1, Op.GET.request(bytes(Keyspace.keyOn(cluster.file.topology(), 1, "d"))), DECIDER, put(DECIDER, "b")));
        Voucher laterVote = later.prepare(1);
        assertThat(List.of(
                        forget(),
                        forget(report(0)),
                        forget(report(0), early),
                        forget(report(0), report(1)),
                        forget(report(0), laterVote)))
                .containsOnly(1L);
        resolve(1, decided.voucherFor(1));
        assertThat(forget(report(0), report(1))).isZero();

        run(DECIDER, put(DECIDER, "later"));
        assertThat(List.of(deal.decide(first, second).ruling(), deal.abort().ruling()))
                .containsOnly(Ruling.FORGOTTEN);
        assertThat(read(DECIDER)).isEqualTo("later");
    }

    @Test
    void forgottenAbortStaysAnAbortThroughACheckpoint() {
        Deal deal = transfer("a");
        Voucher first = deal.prepare(0);
        Voucher second = deal.prepare(1);
        resolve(0, runForHost(DECIDER, CommitRequest.inquire(first)).voucher());
        assertThat(forget()).isZero();
        Checkpoint taken = hosts.get(DECIDER).checkpoint();
        hosts.get(DECIDER).certifyClosed();
        hosts.set(DECIDER, new ScriptedHost(cluster, DECIDER).follow(taken));
        hosts.get(DECIDER).promote();
        hosts.get(DECIDER).startServingAfter(List.of());

        Told late = deal.decide(first, second);
        assertThat(late.ruling()).isEqualTo(Ruling.FORGOTTEN);
        resolve(1, late.voucher());
        assertThat(List.of(read(0), read(1), read(DECIDER))).containsOnly("absent");
    }

    @Test
    void floorNeverFalls() {
        Deal older = transfer("a");
        Voucher first = older.prepare(0);
        Told decided = older.decide(first, older.prepare(1));
        time += 1000;
        Deal newer = transfer("b");
        newer.abort();
        assertThat(forget()).isOne();
        resolve(0, decided.voucherFor(0));
        resolve(1, decided.voucherFor(1));
        assertThat(forget(report(0), report(1))).isZero();
        assertThat(newer.commit().ruling()).isEqualTo(Ruling.FORGOTTEN);
    }

    @Test
    void startInTheFutureIsRefused() {
        time += 1000;
        Deal deal = transfer("a");
        time -= 1;
        assertThat(List.of(
                        run(0, deal.prepareRequest(0)).declined(), deal.abort().declined()))
                .containsOnly(Decline.CLOCKS_DIFFER);
    }

    @Test
    void commitIsLaterThanEveryVoteAndRaisesEveryClock() {
        time = NOON + 5000;
        run(0, put(0, "ahead"));
        time = NOON;
        Voucher commit = transfer("a").commit().voucherFor(1);
        assertThat(commit.time).isEqualTo(NOON + 5002);
        resolve(1, commit);
        restart(1, hosts.get(1).log);
        assertThat(List.of(hosts.get(1).state.clock(), hosts.get(DECIDER).state.clock()))
                .containsOnly(NOON + 5002);
    }

    @Test
    void hostCannotChangeALoggedTime() {
        run(0, put(0, "a"));
        var log = new ArrayList<>(hosts.get(0).log);
        log.set(1, Stage.flipped(log.get(1), RecordHeader.BYTES + TimeEntry.BYTES - 1));
        assertCaught(0, Violation.FORGED_RECORD, () -> restart(0, log));
    }

    @Test
    void frameWhoseTimeWouldOverflowTheClockIsRefused() {
        time = Long.MAX_VALUE;
        assertThat(admits(0, put(0, "a"))).isFalse();
    }

    @Test
    void noClientSeesOrTouchesADecision() {
        Deal deal = transfer("a");
        deal.commit();
        byte[] limit = new Buffer().i32(10).toArray();
        for (Op scan : List.of(Op.SCAN, Op.REVERSE_SCAN)) {
            byte[] rows = run(DECIDER, scan.request(NO_BOUND, NO_BOUND, limit)).payload();
            assertThat(rows).endsWith(new Buffer().u8(Item.COMPLETE).i32(1).toArray());
        }
        ScriptedHost host = hosts.get(DECIDER);
        assertThat(host.state.keys()).isOne();
        byte[] fromTheEnd = Op.REVERSE_SCAN.request(NO_BOUND, NO_BOUND, limit);
        assertCaught(
                DECIDER,
                Violation.CELL_DOES_NOT_PROVE,
                () -> runProvisionally(
                        DECIDER,
                        fromTheEnd,
                        () -> host.step(host.cells.lastEntry().getValue())));
    }

    @Test
    void clientsKeyCannotPassForADecision() {
        Deal deal;
        do {
            deal = transfer("a");
        } while (cluster.file.topology().shardOf(deal.id.bytes(), 0, Id.BYTES) != DECIDER);
        run(DECIDER, Op.PUT.request(deal.id.bytes(), new byte[] {(byte) Ruling.ABORTED.code()}));
        assertThat(deal.commit().ruling()).isEqualTo(Ruling.RAN);
        ScriptedHost host = hosts.get(DECIDER);
        ScriptedHost.Stored lookalike = host.cells.get(new String(deal.id.bytes(), ISO_8859_1));
        byte[] abort = CommitRequest.abort(deal.start, deal.plan.digest());
        assertCaught(
                DECIDER,
                Violation.CELL_DOES_NOT_PROVE,
                () -> runProvisionally(DECIDER, abort, () -> host.step(lookalike)));
    }
}
