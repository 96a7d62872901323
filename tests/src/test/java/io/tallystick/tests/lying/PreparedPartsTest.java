package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.commit.CommitRequest;
import io.tallystick.protocol.commit.Voucher;
import io.tallystick.protocol.request.Decline;
import io.tallystick.protocol.request.EntryDigest;
import io.tallystick.protocol.request.Op;
import io.tallystick.protocol.request.Status;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.tests.lying.ScriptedHost.Checkpoint;
import io.tallystick.tests.support.Keyspace;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** R21 and R22: a part that has been voted for is the one in the plan, holds its keys, and cannot be lost or made to fail. */
class PreparedPartsTest extends ThreeShards {
    private static final byte[] NO_BOUND = new byte[0];

    private Deal withPart(byte[] part) {
        return new Deal(Map.of(0, part, DECIDER, put(DECIDER, "x")));
    }

    private byte[] other(String prefix) {
        return bytes(Keyspace.keyOn(cluster.file.topology(), 0, prefix));
    }

    private boolean isLocked(byte[] request) {
        Told told = run(0, request);
        return told.status() == Status.DECLINED && told.declined() == Decline.LOCKED;
    }

    @Test
    void partMustBeThePlans() {
        Deal deal = transfer("a");
        assertThat(run(0, CommitRequest.prepare(deal.start, deal.plan, put(0, "b")))
                        .status())
                .isEqualTo(Status.MALFORMED);
        byte[] guarded = ScriptedHost.join(Op.IF_ABSENT.request(key(0)), put(0, "a"));
        assertThat(run(0, CommitRequest.prepare(deal.start, deal.plan, guarded)).status())
                .isEqualTo(Status.MALFORMED);
    }

    @Test
    void deciderDoesNotPrepareAndMustExist() {
        assertThat(run(DECIDER, transfer("a").prepareRequest(DECIDER)).status()).isEqualTo(Status.MALFORMED);
        assertThat(run(0, new Deal(Map.of(0, put(0, "a"), 3, put(1, "a"))).prepareRequest(0))
                        .status())
                .isEqualTo(Status.MALFORMED);
    }

    @Test
    void partIsCheckedAsATransactionIs() {
        assertThat(run(0, withPart(put(1, "a")).prepareRequest(0)).status()).isEqualTo(Status.WRONG_SHARD);
        assertThat(run(0, withPart(Op.INSERT.request(key(0), bytes("a"))).prepareRequest(0))
                        .status())
                .isEqualTo(Status.MALFORMED);
        byte[] failing = ScriptedHost.join(Op.IF_PRESENT.request(key(0)), put(0, "a"));
        assertThat(run(0, withPart(failing).prepareRequest(0)).status()).isEqualTo(Status.COMPARE_FAILED);
        client = cluster.clerk;
        assertThat(run(0, withPart(Op.DELETE.request(other("b"))).prepareRequest(0))
                        .status())
                .isEqualTo(Status.DENIED);
        assertThat(hosts.get(0).state.parts().count()).isZero();
    }

    @Test
    void everyTruncationOfACommitRequestIsRefused() {
        byte[] request = transfer("a").prepareRequest(0);
        for (int length = 1; length < request.length; length++) {
            assertThat(runProvisionally(0, Arrays.copyOf(request, length)).status())
                    .isEqualTo(Status.MALFORMED);
        }
    }

    @Test
    void shardHoldsOnePartForAnId() {
        Deal deal = withPart(Op.GET.request(key(0)));
        Voucher first = deal.prepare(0);
        assertThat(run(0, deal.prepareRequest(0)).status()).isEqualTo(Status.DECLINED);
        assertThat(runForHost(0, CommitRequest.vote(deal.id)).voucher().prepare).isEqualTo(first.prepare);
    }

    @Test
    void keyThatIsToBeWrittenCanBeNeitherReadNorWritten() {
        transfer("a").prepare(0);
        byte[] limit = new Buffer().i32(10).toArray();
        assertThat(List.of(
                        Op.GET.request(key(0)),
                        Op.IF_ABSENT.request(key(0)),
                        Op.INSERT.request(key(0), bytes("b")),
                        Op.DELETE.request(key(0)),
                        Op.COUNT.request(NO_BOUND, NO_BOUND),
                        Op.SCAN.request(key(0), bytes("d"), limit),
                        Op.REVERSE_SCAN.request(bytes("b"), NO_BOUND, limit),
                        transfer("b").prepareRequest(0)))
                .allMatch(this::isLocked);
        assertThat(List.of(
                        Op.PUT.request(other("d"), bytes("b")),
                        Op.COUNT.request(NO_BOUND, key(0)),
                        Op.COUNT.request(bytes("d"), NO_BOUND)))
                .noneMatch(this::isLocked);
    }

    @Test
    void deciderRespectsTheLocksOnItsOwnShard() {
        new Deal(Map.of(1, put(1, "a"), DECIDER, put(DECIDER, "a"))).prepare(1);
        assertThat(new Deal(Map.of(0, put(0, "b"), 1, put(1, "b"))).commit().declined())
                .isEqualTo(Decline.LOCKED);
    }

    @Test
    void absentKeyThatWasReadCanBeReadButNotWrittenUntilItsLastReaderHasGone() {
        Deal first = withPart(Op.IF_ABSENT.request(key(0)));
        Deal second = withPart(Op.GET.request(key(0)));
        first.prepare(0);
        second.prepare(0);
        assertThat(read(0)).isEqualTo("absent");
        resolve(0, first.abort().voucher());
        assertThat(isLocked(put(0, "b"))).isTrue();
        resolve(0, second.abort().voucher());
        assertThat(isLocked(put(0, "b"))).isFalse();
    }

    @Test
    void rangeThatWasComparedTakesNoInsert() {
        byte[] empty = new Buffer().i32(0).raw(new EntryDigest().finish()).toArray();
        withPart(ScriptedHost.join(
                        Op.IF_RANGE.request(bytes("b"), bytes("f"), empty),
                        Op.IF_RANGE.request(bytes("c"), bytes("d"), empty)))
                .prepare(0);
        assertThat(List.of("b", "c", "e")).allMatch(prefix -> isLocked(Op.PUT.request(other(prefix), bytes("x"))));
        assertThat(List.of("a", "f")).noneMatch(prefix -> isLocked(Op.PUT.request(other(prefix), bytes("x"))));
    }

    @Test
    void revocationDoesNotStopAPartThatHasCommitted() {
        client = cluster.clerk;
        Voucher commit = transfer("a").commit().voucherFor(0);
        client = cluster.admin;
        var revoking = ClusterFile.sign(
                cluster.owner,
                2,
                cluster.file.topology(),
                cluster.file.clients().subList(0, 1));
        assertThat(run(0, Op.UPDATE_CLUSTER.request(revoking.bytes())).status()).isEqualTo(Status.WRITTEN);
        resolve(0, commit);
        assertThat(read(0)).isEqualTo("a");
    }

    @Test
    void locksOutlastARestartAndACheckpoint() {
        Voucher commit = transfer("a").commit().voucherFor(0);
        restart(0, hosts.get(0).log);
        assertThat(read(0)).isEqualTo("LOCKED");
        Checkpoint taken = hosts.get(0).checkpoint();
        hosts.get(0).certifyClosed();
        hosts.set(0, new ScriptedHost(cluster, 0).follow(taken));
        hosts.get(0).promote();
        hosts.get(0).startServingAfter(List.of());
        assertThat(read(0)).isEqualTo("LOCKED");
        resolve(0, commit);
        assertThat(read(0)).isEqualTo("a");
    }

    @Test
    void checkpointMustHoldExactlyItsParts() {
        transfer("a").prepare(0);
        Checkpoint taken = hosts.get(0).checkpoint();
        byte[] part = taken.parts().get(0);
        for (List<byte[]> parts :
                List.of(List.<byte[]>of(), List.of(Stage.flipped(part, part.length - 1)), List.of(part, part))) {
            var changed = new Checkpoint(taken.file(), taken.seal(), taken.cells(), parts);
            assertCaught(0, Violation.CHECKPOINT_MISMATCH, () -> new ScriptedHost(cluster, 0).follow(changed));
        }
        assertCaught(
                1,
                Violation.OUT_OF_TURN,
                () -> hosts.get(1).tell(Instruction.ADOPT_PART).sized(part));
    }

    @Test
    void oneClientCannotTakeAllTheRoom() {
        byte[] get = Op.GET.request(key(0));
        for (int i = 0; i < Limits.CLIENT_PARTS; i++) {
            assertThat(runProvisionally(0, withPart(get).prepareRequest(0)).status())
                    .isEqualTo(Status.WRITTEN);
        }
        assertThat(run(0, withPart(get).prepareRequest(0)).declined()).isEqualTo(Decline.TOO_MUCH_PREPARED);
        client = cluster.clerk;
        assertThat(withPart(get).prepare(0).isVote()).isTrue();
    }

    @Test
    void clientsLocksAreBoundedAndARefusedPartLocksNothing() {
        var many = new Buffer();
        for (int i = 0; i < Limits.TRANSACTION_OPERATIONS; i++) {
            Op.PUT.write(many, bytes("{" + new String(key(0), UTF_8) + "}" + i), NO_BOUND);
        }
        withPart(many.toArray()).prepare(0);
        many.clear();
        for (int i = 0; i < Limits.TRANSACTION_OPERATIONS; i++) {
            Op.PUT.write(many, other("d"), NO_BOUND);
        }
        withPart(many.toArray()).prepare(0);
        assertThat(run(0, transfer("a").prepareRequest(0)).declined()).isEqualTo(Decline.TOO_MUCH_PREPARED);
        assertThat(read(0)).isEqualTo("absent");
    }

    @Test
    void clientsPreparedBytesAreBounded() {
        for (String prefix : List.of("d", "e")) {
            assertThat(run(0, withPart(megabytes(9, prefix)).prepareRequest(0)).status())
                    .isEqualTo(prefix.equals("d") ? Status.WRITTEN : Status.DECLINED);
        }
    }

    @Test
    void shardsPreparedBytesAreBounded() {
        assertThat(run(0, withPart(megabytes(15, "d")).prepareRequest(0)).status())
                .isEqualTo(Status.WRITTEN);
        client = cluster.clerk;
        assertThat(run(0, withPart(megabytes(10, "c")).prepareRequest(0)).declined())
                .isEqualTo(Decline.TOO_MUCH_PREPARED);
        assertThat(run(0, withPart(megabytes(8, "c")).prepareRequest(0)).status())
                .isEqualTo(Status.WRITTEN);
    }

    @Test
    void vouchersCannotPadARequestBeyondWhatALogRecordHolds() {
        Deal deal = withPart(megabytes(15, "d"));
        byte[] plain = deal.prepareRequest(0);
        byte[] voucher = report(1).bytes();
        int count = (Limits.COMMIT_REQUEST_BYTES - plain.length) / voucher.length + 1;
        Buffer padded = new Buffer().u8(plain[0]).u16(count);
        for (int i = 0; i < count; i++) {
            padded.raw(voucher);
        }
        int operands = Byte.BYTES + Short.BYTES;
        padded.raw(plain, operands, plain.length - operands);
        assertThat(run(0, padded.toArray()).status()).isEqualTo(Status.TOO_LARGE);
    }

    private byte[] megabytes(int count, String prefix) {
        var puts = new Buffer();
        for (int i = 0; i < count; i++) {
            Op.PUT.write(puts, other(prefix), new byte[Limits.VALUE_BYTES]);
        }
        return puts.toArray();
    }
}
