package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cell.Space;
import io.tallystick.protocol.commit.CommitRequest;
import io.tallystick.protocol.commit.Voucher;
import io.tallystick.protocol.past.FeedPosition;
import io.tallystick.protocol.past.Moment;
import io.tallystick.protocol.past.Write;
import io.tallystick.protocol.request.Op;
import io.tallystick.protocol.request.Status;
import io.tallystick.tests.lying.ScriptedHost.Stored;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** R28: every write of a kept key is recorded with its time and author, and no client can change an append-only key. */
class KeptKeysTest extends KeptShards {
    @BeforeEach
    void keepTwoPrefixes() {
        keep(history("c"), appendOnly("c/log"));
        write(put("c/log1", "first"));
    }

    @Test
    void writeIsRecordedWithItsTimeAndItsClient() {
        long first = write(put("c/a", "1"));
        long second = as(cluster.clerk, () -> write(delete("c/a")));

        List<Write> changes = page("c/a").changes;
        assertThat(values("c/a")).isEqualTo("absent 1 absent");
        assertThat(changes).extracting(change -> change.time).containsExactly(first, second);
        assertThat(changes).extracting(change -> change.author.client).containsExactly("admin", "clerk");
        assertThat(cluster.clerk.publicKey().bytes()).startsWith(changes.get(1).author.fingerprint);
        assertThat(changes.get(1).author.transaction).isEmpty();
    }

    @Test
    void everyKindOfWriteIsRecorded() {
        write(Op.INSERT.request(key("c/a"), bytes("1")));
        write(Op.REPLACE.request(key("c/a"), bytes("")));
        write(Op.SET_FIELD.request(key("c/a"), field()));
        assertThat(page("c/a").changes).hasSize(3);
    }

    @Test
    void partIsRecordedUnderItsClientAndTransactionWhoeverResolvesIt() {
        Deal deal = as(cluster.clerk, () -> dealWith(put("c/a", "1")));
        Voucher commit = as(cluster.clerk, () -> deal.commit().voucherFor(0));
        restartFromCheckpoint();
        run(0, CommitRequest.resolve(commit));
        write(put("c/a", "2"));

        List<Write> changes = page("c/a").changes;
        assertThat(changes).extracting(change -> change.author.client).containsExactly("clerk", "admin");
        assertThat(changes.get(0).author.transaction).isEqualTo(deal.id.bytes());
        assertThat(changes.get(1).author.transaction).isEmpty();
    }

    @Test
    void decidersOwnPartIsRecordedUnderItsTransaction() {
        var deal = new Deal(Map.of(0, put("c/a", "1")));
        deal.decide();
        assertThat(page("c/a").changes.get(0).author.transaction).isEqualTo(deal.id.bytes());
    }

    @Test
    void requestThatWritesAKeySeveralTimesMakesOneChange() {
        write(put("c/a", "1"));
        FeedPosition before = endOfFeed();
        write(put("c/a", "2"), delete("c/a"), put("c/a", "3"));
        assertThat(values("c/a")).isEqualTo("absent 1 3");
        assertThat(feed("c", before).text()).isEqualTo("c/a=3 complete");
    }

    @Test
    void keyThatIsNotKeptAndWriteThatChangesNothingLeaveNoCell() {
        long cells = host().state.past().cells();
        write(put("b", "1"), delete("c/missing"));
        assertThat(outcome(Op.INSERT.request(key("c/log1"), bytes("again")))).isEqualTo("UNCHANGED");
        assertThat(host().state.past().cells()).isEqualTo(cells);
    }

    @Test
    void writerWithAnEarlyClockCannotBackdateAChange() {
        long first = write(put("c/a", "1"));
        time = 1;
        run(0, put("c/a", "2"));
        assertThat(page("c/a").changes).extracting(change -> change.time).containsExactly(first, first + 1);
        assertThat(get("c/a", first)).isEqualTo("1");
    }

    @Test
    void appendOnlyKeyIsChangedByNoKindOfWrite() {
        write(put("c/log2", ""));
        for (byte[] request : List.of(
                put("c/log1", "second"),
                put("c/log1", "first"),
                delete("c/log1"),
                Op.REPLACE.request(key("c/log1"), bytes("second")),
                Op.SET_FIELD.request(key("c/log2"), field()),
                all(delete("c/log1"), put("c/log1", "second")))) {
            assertThat(outcome(request)).isEqualTo("APPEND_ONLY");
        }
        assertThat(values("c/log1")).isEqualTo("absent first");
    }

    @Test
    void transactionThatEndsAtAnAppendOnlyKeyWritesNothing() {
        byte[] writes = all(put("b", "1"), put("c/a", "1"), put("c/log2", "new"), put("c/log1", "second"));

        assertThat(outcome(writes)).isEqualTo("APPEND_ONLY");
        assertThat(outcome(all(Op.GET.request(key("b")), writes))).isEqualTo("APPEND_ONLY");
        assertThat(outcome(new Deal(Map.of(0, writes)).decide())).isEqualTo("APPEND_ONLY");
        assertThat(outcome(dealWith(writes).prepareRequest(0))).isEqualTo("APPEND_ONLY");
        assertThat(List.of(get("b"), get("c/a"), get("c/log2"))).containsOnly("absent");
        assertThat(get("c/log1")).isEqualTo("first");
    }

    @Test
    void longerPrefixThatOnlyKeepsHistoryIsStillAppendOnly() {
        keep(appendOnly("c"), history("c/log"));
        assertThat(outcome(delete("c/log1"))).isEqualTo("APPEND_ONLY");
    }

    @Test
    void appendOnlyHoldsAfterPruningAndACheckpoint() {
        prune("c", clock());
        tidy();
        restartFromCheckpoint();
        assertThat(outcome(delete("c/log1"))).isEqualTo("APPEND_ONLY");
    }

    @Test
    void twoPartsCannotBothAddOneAppendOnlyKey() {
        Voucher commit = dealWith(put("c/log2", "one")).commit().voucherFor(0);
        Deal rival = dealWith(put("c/log2", "other"));
        assertThat(outcome(rival.prepareRequest(0))).isEqualTo("LOCKED");
        resolve(0, commit);
        assertThat(outcome(rival.prepareRequest(0))).isEqualTo("APPEND_ONLY");
    }

    @Test
    void fileThatNewlyKeepsAPrefixOrMakesItAppendOnlyWaitsForItsWriteLocks() {
        Voucher commit = dealWith(all(put("b1", "1"), put("c/a", "1"))).commit().voucherFor(0);

        assertThat(offer(history("b"), history("c"))).isEqualTo("LOCKED");
        assertThat(offer(appendOnly("c/a"))).isEqualTo("LOCKED");
        assertThat(offer(history("c"), history("c/a"), appendOnly("d"))).isEqualTo("WRITTEN");
        resolve(0, commit);
        assertThat(offer(history("b"), appendOnly("c"))).isEqualTo("WRITTEN");
    }

    @Test
    void olderFileDoesNotLiftAppendOnly() {
        assertThat(outcome(Op.UPDATE_CLUSTER.request(cluster.file.bytes()))).isEqualTo("BAD_CLUSTER_FILE");
        assertThat(outcome(delete("c/log1"))).isEqualTo("APPEND_ONLY");
    }

    @Test
    void clientThatSendsNoTimeWritesNoKeptKey() {
        time = 0;
        assertThat(outcome(put("c/a", "1"))).isEqualTo("DENIED");
        assertThat(outcome(delete("c/log1"))).isEqualTo("DENIED");
        assertThat(outcome(all(put("b", "1"), put("c/a", "1")))).isEqualTo("DENIED");
        assertThat(get("b")).isEqualTo("absent");
        assertThat(outcome(put("b", "1"))).isEqualTo("WRITTEN");
    }

    /** The host and the client work together. The first look is shown a gap where the key is, and the write the true cell. */
    @Test
    void overwriteThatALieLetThroughIsCaughtByTheSumsAndByReplay() {
        Stored gap = host().cells.get("").forged("", "d", "");
        Told told = runProvisionally(0, all(put("b", "1"), put("c/log1", "second")), () -> {
            host().stepAndForget(gap);
            host().finishRequest();
        });
        assertThat(told.status()).isEqualTo(Status.WRITTEN);

        assertCaught(0, Violation.EPOCH_UNBALANCED, host()::certify);
        assertCaught(0, Violation.REPLAY_MISMATCH, () -> restart(0, host().log));
    }

    @Test
    void hostCannotLeaveOutThePastCellOrTheFeedCell() {
        for (int space : List.of(Space.HISTORY, Space.FEED)) {
            assertCaught(
                    0,
                    Violation.OUT_OF_TURN,
                    () -> runProvisionally(0, put("c/a", "1"), () -> {
                        while (host().interpreter.space() != space) {
                            host().step();
                        }
                    }));
            restart(0, host().log);
        }
        assertThat(values("c/a")).isEqualTo("absent");
    }

    /** A put's result does not depend on the old value, so replay finds nothing wrong, and records the true one. */
    @Test
    void falseOldValueDoesNotOutliveACrash() {
        write(put("c/a", "100"));
        host().falsify(new String(key("c/a"), UTF_8), "999");
        runProvisionally(0, put("c/a", "2"));
        restart(0, host().log);
        assertThat(values("c/a")).isEqualTo("absent 100 2");
    }

    @Test
    void largestKeyAndValueHaveAHistory() {
        String name = "c" + "\0".repeat(Limits.KEY_BYTES - key("c").length);
        String value = "v".repeat(Limits.STORED_VALUE_BYTES);
        write(put(name, value));
        Moment snapshot = openSnapshot("c");
        resolve(0, dealWith(delete(name)).commit().voucherFor(0));
        restartFromCheckpoint();

        assertThat(values(name).equals("absent " + value + " absent")).isTrue();
        assertThat(get(name, snapshot).equals(value)).isTrue();
    }

    @Test
    void oldValuesCountAgainstTheLimitBeforeAnythingIsWritten() {
        write(put("c/a", "v".repeat(Limits.VALUE_BYTES)));
        var puts = new byte[Limits.EXAMINED_BYTES / Limits.VALUE_BYTES][];
        Arrays.fill(puts, put("c/a", "small"));

        assertThat(outcome(all(puts))).isEqualTo("TOO_LARGE");
        assertThat(outcome(dealWith(all(puts)).prepareRequest(0))).isEqualTo("TOO_LARGE");
        assertThat(cellsIn(Space.HISTORY)).hasSize(2);
    }

    private static byte[] field() {
        return new Buffer().u16(1).raw(bytes("f")).sized(bytes("v")).toArray();
    }
}
