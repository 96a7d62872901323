package io.tallystick.tests.lying;

import static io.tallystick.tests.lying.ScriptedHost.join;
import static io.tallystick.tests.support.TestCluster.bytes;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.channel.ChannelKeys;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.channel.Reply;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.crypto.SigningKey;
import io.tallystick.protocol.request.EntryDigest;
import io.tallystick.protocol.request.Op;
import io.tallystick.protocol.request.Status;
import io.tallystick.tests.support.TestCluster;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** R2, R6 and R8: whatever a client with a valid key sends gets a result or ends its channel, and is never an alarm. */
class HostileClientTest extends Stage {
    private static final byte[] NONE = new byte[0];

    private SigningKey speaker;
    private ChannelKeys keys;
    private int channel;

    @BeforeEach
    void openAsAdmin() {
        openAs(cluster.admin);
    }

    @AfterEach
    void verifierIsUnharmed() {
        host.certify();
    }

    @Test
    void malformedRequestsChangeNothing() {
        byte[] put = Op.PUT.request(bytes("a"), bytes("1"));
        for (byte[] request : List.of(
                NONE,
                new byte[] {0},
                new byte[] {15},
                Arrays.copyOf(put, put.length - 1),
                Op.PUT.request(NONE, bytes("the sentinel")),
                Op.DELETE.request(NONE),
                Op.IF_VERSION.request(bytes("a"), new byte[3]),
                join(put, Op.IF_ABSENT.request(bytes("a"))),
                join(put, Op.GET.request(bytes("a"))),
                join(put, Op.INSERT.request(bytes("b"), NONE)),
                join(Op.INSERT.request(bytes("b"), NONE), put),
                join(put, new byte[] {7, 0}))) {
            assertThat(run(request)).as(Bytes.hex(request)).isEqualTo(Status.MALFORMED);
        }
        assertThat(host.log).hasSize(1);
    }

    @Test
    void eachLimitIsExact() {
        assertGets(Status.WRITTEN, Op.PUT.request(new byte[Limits.KEY_BYTES], new byte[Limits.VALUE_BYTES]));
        assertGets(Status.TOO_LARGE, Op.PUT.request(new byte[Limits.KEY_BYTES + 1], NONE));
        assertGets(Status.TOO_LARGE, putOf("a", Limits.STORED_VALUE_BYTES + 1));
        byte[] bound = new byte[Limits.BOUND_BYTES];
        assertGets(Status.UNCHANGED, Op.COUNT.request(bound, bound));
        assertGets(Status.TOO_LARGE, Op.COUNT.request(NONE, new byte[Limits.BOUND_BYTES + 1]));
        assertGets(Status.TOO_LARGE, Op.COUNT.request(new byte[Limits.BOUND_BYTES + 1], NONE));
        assertGets(Status.TOO_LARGE, rangeCompare(Limits.COMPARED_KEYS + 1));
        assertGets(
                Status.TOO_LARGE, rangeCompare(Op.IF_RANGE_ENTRIES, Limits.COMPARED_KEYS + 1, new byte[Sha256.BYTES]));
        assertGets(Status.TOO_LARGE, rangeCompare(-1));
        assertGets(Status.COMPARE_FAILED, rangeCompare(Limits.COMPARED_KEYS));
    }

    @Test
    void transactionPastALimitChangesNothing() {
        byte[] put = putOf("a", 0);
        assertGets(Status.TOO_LARGE, repeat(put, Limits.TRANSACTION_OPERATIONS + 1));
        byte[] large = putOf("a", Limits.VALUE_BYTES);
        byte[] most = repeat(large, 16);
        int room = Limits.REQUEST_BYTES - most.length - put.length;
        assertGets(Status.TOO_LARGE, join(most, putOf("a", room + 1)));
        assertThat(host.log).hasSize(1);

        assertGets(Status.WRITTEN, repeat(put, Limits.TRANSACTION_OPERATIONS));
        assertGets(Status.WRITTEN, large);
        assertGets(Status.TOO_LARGE, join(repeat(Op.GET.request(bytes("a")), 16), put));
        assertGets(Status.TOO_LARGE, join(repeat(Op.IF_PRESENT.request(bytes("a")), 64), put));
        assertThat(host.log).hasSize(3);
    }

    /** Each delete is proved by the large cell before its key. */
    @Test
    void transactionThatHasBegunToWriteIsNotCutShortByTheLimitOnExaminedBytes() {
        run(putOf("b", Limits.VALUE_BYTES));
        byte[] deletes = repeat(Op.DELETE.request(bytes("c")), Limits.EXAMINED_BYTES / Limits.VALUE_BYTES + 1);
        assertGets(Status.WRITTEN, join(join(putOf("a", 0), deletes), putOf("d", 0)));
        assertThat(host.cells.keySet()).containsExactly("", "a", "b", "d");
    }

    @Test
    void refusedTransactionShowsNoneOfWhatItRead() {
        run(putOf("a", Limits.VALUE_BYTES));
        assertThat(reply(repeat(Op.GET.request(bytes("a")), 17))).hasSizeLessThan(Limits.VALUE_BYTES);
    }

    /** A count of 0 stops the walk after one key, whose digest the client has given. */
    @Test
    void compareOfARangeThatWasNotWalkedToItsEndFails() {
        run(putOf("a", 0));
        var first = new EntryDigest();
        first.addVersion(bytes("a"), 0, 1, host.cells.get("a").cell(), Cell.VERSION_OFFSET);
        byte[] compare = rangeCompare(Op.IF_RANGE, 0, first.finish());
        assertGets(Status.UNCHANGED, compare);
        run(putOf("b", 0));
        assertGets(Status.COMPARE_FAILED, compare);
    }

    @Test
    void grantsAreCheckedOnEveryOperation() {
        openAs(cluster.clerk);
        assertGets(Status.UNCHANGED, Op.GET.request(bytes("b1")));
        assertGets(Status.UNCHANGED, Op.GET.request(bytes("c1")));
        assertGets(Status.WRITTEN, putOf("c", 0));
        assertGets(Status.UNCHANGED, Op.COUNT.request(bytes("b"), bytes("c")));
        for (byte[] request : List.of(
                Op.GET.request(bytes("a")),
                Op.IF_PRESENT.request(bytes("d")),
                putOf("b1", 0),
                Op.INSERT.request(bytes("b1"), NONE),
                Op.REPLACE.request(bytes("b1"), NONE),
                Op.DELETE.request(bytes("b1")),
                join(putOf("c2", 0), putOf("b1", 0)),
                Op.COUNT.request(bytes("a"), bytes("c")),
                Op.COUNT.request(bytes("c"), bytes("d0")),
                Op.COUNT.request(bytes("c"), NONE),
                Op.REVERSE_SCAN.request(bytes("a"), bytes("c"), new byte[Integer.BYTES]),
                Op.REVERSE_SCAN.request(bytes("c"), NONE, new byte[Integer.BYTES]),
                rangeCompare(0))) {
            assertThat(run(request)).as(Bytes.hex(request)).isEqualTo(Status.DENIED);
        }
        assertThat(host.cells.keySet()).containsExactly("", "c");
    }

    @ParameterizedTest
    @CsvSource({"SCAN,1", "REVERSE_SCAN,1", "REVERSE_SCAN,2"})
    void scanRevealsNoNeighbourOutsideTheGrant(Op scan, int limit) {
        List.of("a-secret", "b1", "z-secret").forEach(key -> run(putOf(key, 0)));
        openAs(cluster.clerk);
        byte[] reply = reply(
                scan.request(bytes("b"), bytes("c"), new Buffer().i32(limit).toArray()));
        assertThat(new String(reply, ISO_8859_1)).contains("b1").doesNotContain("secret");
    }

    /** The digest of an entry names its key, so it could confirm a guess at the neighbour that proves an absence. */
    @Test
    void compareOfAnAbsentKeyTellsNothingOfItsNeighbour() {
        run(Op.PUT.request(bytes("a"), bytes("secret")));
        var guess = new EntryDigest();
        guess.addVersion(bytes("a"), 0, 1, host.cells.get("a").cell(), Cell.VERSION_OFFSET);
        guess.addValue(bytes("secret"), 0, 6);
        byte[] digest = guess.finish();
        assertGets(Status.UNCHANGED, Op.IF_ENTRY.request(bytes("a"), digest));
        openAs(cluster.clerk);
        assertGets(Status.COMPARE_FAILED, Op.IF_ENTRY.request(bytes("b"), digest));
    }

    @Test
    void keyOfAnotherShardIsRefused() {
        setUp(new TestCluster(2, 1, 1));
        openAs(cluster.admin);
        assertGets(Status.WRITTEN, putOf("bar", 0));
        assertGets(Status.WRONG_SHARD, putOf("foo", 0));
        assertGets(Status.WRONG_SHARD, Op.GET.request(bytes("foo")));
    }

    @Test
    void revocationHoldsOnAnOpenChannelAndCannotBeUndone() {
        openAs(cluster.clerk);
        assertGets(Status.UNCHANGED, Op.GET.request(bytes("b")));
        ClusterFile revoked = sign(cluster.owner, 2, cluster.file.topology(), 1);
        assertGets(Status.WRITTEN, Op.UPDATE_CLUSTER.request(revoked.bytes()));
        assertGets(Status.DENIED, Op.GET.request(bytes("b")));

        openAs(cluster.admin);
        assertGets(Status.UNCHANGED, Op.UPDATE_CLUSTER.request(revoked.bytes()));
        var other = new TestCluster(1, 1, 2);
        for (byte[] file : List.of(
                cluster.file.bytes(),
                sign(cluster.owner, 2, cluster.file.topology(), 2).bytes(),
                sign(other.owner, 3, other.file.topology(), 2).bytes(),
                bytes(cluster.file.text().replace("version 1", "version 3")))) {
            assertGets(Status.BAD_CLUSTER_FILE, Op.UPDATE_CLUSTER.request(file));
        }
    }

    @Test
    void authenticFrameThatIsMalformedOrTooLargeEndsItsChannel() {
        byte[] half =
                new Buffer().sized(putOf("a", Limits.SHARED_FRAME_BYTES / 2)).toArray();
        for (byte[] requests : List.of(new byte[] {0, 0, 0, 9}, new byte[] {-1, -1, -1, -1}, join(half, half))) {
            openAs(cluster.admin);
            assertEndsTheChannel(Frame.authenticate(Frame.start(new Buffer(), 0).raw(requests), keys));
        }
        assertEndsTheChannel(NONE);
    }

    @Test
    void frameTooShortForItsHeaderAndTagEndsItsChannel() {
        for (int header = 0; header < Frame.HEADER_BYTES; header++) {
            openAs(cluster.admin);
            assertEndsTheChannel(Frame.authenticate(new Buffer().raw(new byte[header]), keys));
        }
        openAs(cluster.admin);
        assertEndsTheChannel(new byte[5]);
    }

    private ClusterFile sign(SigningKey owner, int version, Topology topology, int clients) {
        return ClusterFile.sign(owner, version, topology, cluster.file.clients().subList(0, clients));
    }

    private void openAs(SigningKey key) {
        speaker = key;
        keys = host.openChannel(++channel, key);
    }

    private void assertEndsTheChannel(byte[] frame) {
        assertThat(host.admit(channel, frame)).isFalse();
    }

    /** The reply, having checked that the verifier came to the same result. */
    private byte[] reply(byte[] request) {
        byte[] frame = Frame.authenticate(Frame.start(new Buffer(), 0).sized(request), keys);
        host.serveFrame(channel, frame);
        host.runRequests(speaker.publicKey());
        byte[] reply = host.reply();
        host.commit();
        assertThat(new Reply(reply, keys, Frame.tag(frame)).isNotice()).isFalse();
        return reply;
    }

    private void assertGets(Status expected, byte[] request) {
        assertThat(run(request)).isEqualTo(expected);
    }

    private Status run(byte[] request) {
        return Status.of(reply(request)[Reply.HEADER_BYTES]);
    }

    private static byte[] putOf(String key, int valueBytes) {
        return Op.PUT.request(bytes(key), new byte[valueBytes]);
    }

    private static byte[] rangeCompare(int keyCount) {
        return rangeCompare(Op.IF_RANGE, keyCount, new byte[Sha256.BYTES]);
    }

    private static byte[] rangeCompare(Op op, int keyCount, byte[] digest) {
        return op.request(NONE, NONE, new Buffer().i32(keyCount).raw(digest).toArray());
    }

    private static byte[] repeat(byte[] operation, int times) {
        var out = new Buffer();
        for (int i = 0; i < times; i++) {
            out.raw(operation);
        }
        return out.toArray();
    }
}
