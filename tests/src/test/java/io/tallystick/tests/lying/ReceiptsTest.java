package io.tallystick.tests.lying;

import static io.tallystick.tests.lying.ScriptedHost.join;
import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.tallystick.client.Fields;
import io.tallystick.client.IntegrityViolationException;
import io.tallystick.client.OutcomeUnknownException;
import io.tallystick.client.Receipt;
import io.tallystick.client.Receipts;
import io.tallystick.client.UnavailableException;
import io.tallystick.client.UnconfirmedException;
import io.tallystick.protocol.Era;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.channel.Alarm;
import io.tallystick.protocol.channel.ChannelKeys;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.channel.Reply;
import io.tallystick.protocol.channel.Statement;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.crypto.Hmac;
import io.tallystick.protocol.crypto.Purpose;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.crypto.SigningKey;
import io.tallystick.protocol.request.Decline;
import io.tallystick.protocol.request.Op;
import io.tallystick.protocol.request.Status;
import io.tallystick.protocol.verifier.Instruction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** R19: only a final result is signed, whatever the host and an authorised client do together. */
class ReceiptsTest extends Stage {
    private static final int CHANNEL = 100;
    private static final byte[] ALICE = bytes("alice");

    private ChannelKeys keys;

    @BeforeEach
    void openOwnChannel() {
        putAndCertify("alice", "100");
        keys = host.openChannel(CHANNEL, cluster.admin);
    }

    @Test
    void resultIsSignedOnlyOnceItsEpochIsCertified() {
        for (byte[] request : List.of(
                Op.GET.request(ALICE),
                Op.GET.request(bytes("bob")),
                Op.PUT.request(ALICE, bytes("5")),
                Op.DELETE.request(ALICE))) {
            byte[] claim = claim(request);
            assertThat(redeem(claim)).isEmpty();
            host.endEpoch();
            assertThat(redeem(claim))
                    .as("balanced, but the counter has not confirmed it")
                    .isEmpty();
            host.certifyClosed();
            assertSigned(claim);
        }
    }

    @Test
    void certifyingTheOlderOfTwoOpenEpochsSignsNothingFromTheNewer() {
        host.tell(Instruction.START_EPOCH);
        byte[] claim = claim(Op.GET.request(ALICE));
        host.sweepAndClose();
        host.certifyClosed();
        assertThat(redeem(claim)).isEmpty();
        host.certify();
        assertSigned(claim);
    }

    @Test
    void oneRequestsResultIsNotVouchedForAsTheNextOnes() {
        byte[] missing = Op.GET.request(bytes("bob"));
        byte[] present = Op.GET.request(ALICE);
        Reply reply = run(missing, present);
        byte[] falseAbsence = claim(present, reply);
        byte[] balance = claim(present, reply);
        assertThat(statement(falseAbsence).kind).isEqualTo(Statement.ABSENCE);
        host.certify();
        assertThat(redeem(falseAbsence)).isEmpty();
        assertSigned(balance);
    }

    @Test
    void falseBalanceIsNeverSignedEvenAfterACrashHidesTheLie() {
        host.falsify("alice", "999");
        byte[] claim = claim(Op.GET.request(ALICE));
        assertThat(statement(claim).valueHash).isEqualTo(Sha256.of(bytes("999")));
        assertThat(redeem(claim)).isEmpty();
        crashTo(host.log);
        assertThat(redeem(claim)).isEmpty();
    }

    @Test
    void laterIncarnationSignsAWriteOnlyIfItReplayedIt() {
        byte[] deleted = claim(Op.DELETE.request(ALICE));
        byte[] kept = claim(Op.PUT.request(ALICE, bytes("1")));
        List<byte[]> log = List.copyOf(host.log);
        byte[] lost = claim(Op.PUT.request(ALICE, bytes("2")));
        crashTo(log);
        assertSigned(deleted);
        assertSigned(kept);
        assertThat(redeem(lost)).isEmpty();
    }

    /** Each incarnation counts its epochs from the start, so the old one has certified an epoch of the lie's number. */
    @Test
    void fencedVerifierDoesNotSignItsSuccessorsProvisionalResult() {
        for (int epoch = 0; epoch < 20; epoch++) {
            host.certify();
        }
        ScriptedHost fenced = host;
        ChannelKeys fencedKeys = keys;
        crashTo(host.log);
        host.falsify("alice", "999");
        byte[] claim = claim(Op.GET.request(ALICE));

        host = fenced;
        keys = fencedKeys;

        assertThat(redeem(claim)).isEmpty();
    }

    @Test
    void statementSaysWhatWasDone() {
        Statement inserted = statement(claim(Op.INSERT.request(bytes("bob"), bytes("1"))));
        Statement deleted = statement(claim(Op.DELETE.request(bytes("bob"))));
        assertThat(List.of(inserted.kind, deleted.kind)).containsExactly(Statement.WRITE, Statement.DELETE);
        assertThat(inserted.valueHash).isEqualTo(Sha256.of(bytes("1")));
        assertThat(deleted.valueHash).isEmpty();

        byte[] later = deleted.bytes();
        later[0] = Statement.FORMAT + 1;
        assertThatThrownBy(() -> statement(later)).hasMessageContaining("another format");
    }

    @Test
    void changedClaimIsNotSigned() {
        byte[] claim = claim(Op.GET.request(ALICE));
        host.certify();
        for (int at = 0; at < claim.length; at++) {
            assertThat(redeem(flipped(claim, at))).as("byte " + at).isEmpty();
        }
        assertThat(redeem(new byte[0])).isEmpty();
        assertSigned(claim);
    }

    @Test
    void voucherIsGoodOnlyInItsOwnGenerationAndShard() {
        Topology topology = cluster.file.topology();
        var stranger = SigningKey.generate(cluster.random).publicKey();
        Topology other = topology.inGeneration(topology.generation(), List.of(stranger));
        byte[] claim = claim(Op.GET.request(ALICE));
        host.certify();
        byte[] body = Arrays.copyOf(claim, claim.length - Hmac.TAG_BYTES);
        for (Hmac key : List.of(cluster.secret.voucherKey(other, 0), cluster.secret.voucherKey(topology, 1))) {
            assertThat(redeem(withVoucher(body, key))).isEmpty();
        }
        assertSigned(withVoucher(body, cluster.secret.voucherKey(topology, 0)));
    }

    @Test
    void resultThatDoesNotSayWhatTheKeyHoldsGetsNoVoucher() {
        byte[] twoKeys = join(Op.DELETE.request(bytes("absent")), Op.PUT.request(bytes("bob"), bytes("1")));
        for (byte[] request : List.of(
                Op.INSERT.request(ALICE, bytes("1")),
                Op.GET.request(new byte[Limits.KEY_BYTES + 1]),
                Op.IF_PRESENT.request(ALICE),
                Op.STATUS.request(),
                new byte[] {99},
                twoKeys)) {
            assertThat(run(request).note()).isEmpty();
        }
    }

    @Test
    void fieldIsNotVouchedForAsTheWholeValueNorItsRefusalAsAnAbsence() {
        byte[] field = Fields.encode(Map.of("owner", bytes("bob")));
        run(Op.PUT.request(bytes("record"), Fields.encode(Map.of("balance", bytes("1")))));
        assertThat(run(Op.SET_FIELD.request(bytes("record"), field)).note()).isEmpty();
        assertThat(run(Op.SET_FIELD.request(ALICE, field)).note()).isEmpty();
    }

    @Test
    void requestThatTheHostPassesOverIsNoAbsence() {
        byte[] frame = serve(Frame.start(new Buffer(), Frame.VOUCH).sized(Op.DELETE.request(ALICE)));
        host.tell(Instruction.DECLINE).u8(Decline.NO_ROOM.code());
        host.interpreter.decline(Decline.NO_ROOM);
        assertThat(reply(frame).note()).isEmpty();
    }

    @Test
    void replyThatRanNothingVouchesForNothing() {
        run(Op.PUT.request(ALICE, bytes("1")));
        byte[] frame = serve(Frame.start(new Buffer(), Frame.VOUCH).sized(Op.PUT.request(ALICE, bytes("9"))));
        assertThat(reply(frame).note()).isEmpty();
    }

    @Test
    void clientAsksForTheSignatureOnlyWhenFinalAndRefusesAChangedOne() {
        CompletableFuture<Receipts.Read> read = client.receipts().getAsync(ALICE);
        deliver(runFrame());
        assertThat(line().frames).isEmpty();
        certify();
        byte[] signed = runFrame();
        signed[signed.length - 1] ^= 1;
        deliver(signed);
        assertViolation(read, Violation.FORGED_REPLY);
    }

    @Test
    void clientReadsAgainWhenARestartComesBeforeTheSignature() {
        CompletableFuture<Receipts.Read> read = client.receipts().getAsync(ALICE);
        answerAndCertify();
        restart(host.log);
        deliver(runFrame());
        answerAndCertify();
        Receipt receipt = honestly(read).receipt();
        assertThat(receipt.isOfValue(bytes("100"))).isTrue();
        assertThat(receipt.position()).startsWith("1.2.");
    }

    @Test
    void hostThatKeepsRestartingCannotHoldAReadPastItsTimeout() {
        CompletableFuture<Receipts.Read> read = client.receipts().getAsync(ALICE);
        // Each restart takes a second.
        for (int i = 0; i < 60 && !line().frames.isEmpty(); i++) {
            answerAndCertify();
            restart(host.log);
            deliver(runFrame());
        }
        assertThat(line().frames).isEmpty();
        assertFails(read, UnavailableException.class).hasMessageContaining("signs no receipt");
    }

    @Test
    void writeThatACrashLeftFinalGetsItsReceiptFromTheNextIncarnation() {
        CompletableFuture<Receipt> write = client.receipts().putAsync(ALICE, bytes("7"));
        deliver(runFrame());
        restart(host.log);
        Receipt receipt = honestly(write);
        assertThat(receipt.isOfValue(bytes("7"))).isTrue();
        assertThat(receipt.position()).startsWith("1.1.");
    }

    @Test
    void writeWhoseReplyIsLostIsNotSentAgain() {
        CompletableFuture<Receipt> write = client.receipts().putAsync(ALICE, bytes("7"));
        runFrame();
        reconnect();
        assertThat(line().frames).isEmpty();
        assertFails(write, OutcomeUnknownException.class);
    }

    @Test
    void finalWriteWithoutItsReceiptIsNotReportedAsNotMade() {
        CompletableFuture<Receipt> write = client.receipts().putAsync(ALICE, bytes("7"));
        answerAndCertify();
        scheduler.advance(Duration.ofMinutes(2));
        assertFails(write, OutcomeUnknownException.class).hasMessageContaining("the write is final");
    }

    @Test
    void lieGivesASignedAlarmInPlaceOfAReceipt() {
        host.falsify("alice", "999");
        CompletableFuture<Receipts.Read> read = client.receipts().getAsync(ALICE);
        deliver(runFrame());
        assertCaught(Violation.EPOCH_UNBALANCED, host::endEpoch);
        var failure = assertThrows(IntegrityViolationException.class, () -> scheduler.await(read));
        assertThat(failure.statement().flatMap(Receipt::violation)).contains(failure.code());
    }

    @Test
    void falseAbsenceIsNeverSignedEvenAfterACrashHidesTheLie() {
        ScriptedHost.Stored beforeBob = host.cells.get("alice");
        run(Op.PUT.request(bytes("bob"), bytes("1")));
        host.cells.remove("bob");
        host.cells.put("alice", beforeBob);
        byte[] claim = claim(Op.DELETE.request(bytes("bob")));
        assertThat(statement(claim).kind).isEqualTo(Statement.ABSENCE);
        crashTo(host.log);
        assertThat(redeem(claim)).isEmpty();
    }

    @Test
    void claimLargerThanAFrameEndsOnlyItsChannel() {
        byte[] frame = Frame.authenticate(
                Frame.start(new Buffer(), Frame.REDEEM).raw(new byte[Limits.SHARED_FRAME_BYTES + 1]), keys);
        assertThat(host.admit(CHANNEL, frame)).isFalse();
    }

    @Test
    void deleteThatFoundNothingIsNotSentAgainAfterARestart() {
        CompletableFuture<Receipt> delete = client.receipts().deleteAsync(bytes("bob"));
        answerAndCertify();
        restart(host.log);
        deliver(runFrame());
        assertThat(line().frames).isEmpty();
        assertFails(delete, UnavailableException.class);
    }

    @Test
    void lostWriteThatWasNeverAcknowledgedDoesNotSpoilVerify() {
        List<byte[]> log = List.copyOf(host.log);
        CompletableFuture<Receipt> write = client.receipts().putAsync(ALICE, bytes("7"));
        deliver(runFrame());
        restart(log);
        assertFails(write, UnconfirmedException.class);
        scheduler.await(client.verifyAsync());
    }

    @Test
    void alarmAfterAFinalWriteIsStillAnAlarm() {
        CompletableFuture<Receipt> write = client.receipts().putAsync(ALICE, bytes("7"));
        answerAndCertify();
        assertOutOfTurn(() -> host.tell(Instruction.NEXT));
        assertViolation(write, Violation.OUT_OF_TURN);
    }

    @Test
    void hostCannotSpoilReceiptsByItsChoiceOfIncarnation(@TempDir Path directory) throws IOException {
        List<byte[]> log = host.log;
        newHost();
        host.show(Instruction.PROMISED, cluster.askEndorsers(host.start(-1)));
        host.startServingAfter(log);
        reconnect();
        CompletableFuture<Receipt> write = client.receipts().putAsync(ALICE, bytes("7"));
        answerAndCertify();
        Path file = Files.write(directory.resolve("cluster.conf"), cluster.file.bytes());
        assertThat(Receipt.check(honestly(write).toJson(), file).position()).startsWith("1.4294967295.");
    }

    @Test
    void spareVerifierRaisesNoAlarmInTheNameOfAnIncarnationThatItOnlyClaimed() {
        for (int number : new int[] {1, -1}) {
            newHost().start(number);
            Alarm alarm = assertOutOfTurn(() -> host.tell(Instruction.NEXT));
            assertThat(alarm.era()).isEqualTo(Era.of(1, 0));
        }
    }

    @Test
    void wordsFromAnUnsignedClusterFileAreNotSignedInAnAlarm() {
        String words = "alice-has-999";
        String text = cluster.file.text();
        String entry = cluster.file.clients().get(0) + "\n";
        String renamed = entry.replace(" " + cluster.file.clients().get(0).name() + " ", " " + words + " ");
        byte[] file = bytes(text.replace(entry, entry + renamed));
        assertThatThrownBy(() -> ClusterFile.parse(file)).hasMessageContaining(words);
        newHost();
        Runnable start = () -> host.tell(Instruction.START).sized(file).sized(file);
        Alarm alarm = assertCaught(Violation.BAD_CLUSTER_FILE, start);
        assertThat(alarm.description()).doesNotContain(words);
    }

    private void crashTo(List<byte[]> records) {
        host = new ScriptedHost(cluster, 0).recover(List.copyOf(records));
        // So that the new incarnation's epochs have passed every one of the old.
        for (int i = 0; i < 10; i++) {
            host.certify();
        }
        keys = host.openChannel(CHANNEL, cluster.admin);
    }

    private void assertSigned(byte[] claim) {
        byte[] body = statement(claim).bytes();
        assertThat(host.shardKey().signed(Purpose.RECEIPT, body, redeem(claim))).isTrue();
    }

    private static byte[] withVoucher(byte[] body, Hmac key) {
        return join(body, key.add(body).tag());
    }

    private static Statement statement(byte[] claim) {
        return Statement.read(new Reader(claim));
    }

    private byte[] claim(byte[] request) {
        return claim(request, run(request));
    }

    /** Pairs the request with the reply's next result, and its voucher. */
    private byte[] claim(byte[] request, Reply reply) {
        Status status = Status.of(reply.results().u8());
        var position = new Position(ScriptedHost.endOf(host.log).position().era(), reply.lsn());
        var result = new Reader(reply.results().sized());
        Statement statement = Statement.of(cluster.file.topology(), 0, position, new Reader(request), status, result);
        return join(statement.bytes(), reply.note());
    }

    private Reply run(byte[]... requests) {
        Buffer unsealed = Frame.start(new Buffer(), Frame.VOUCH);
        Arrays.stream(requests).forEach(unsealed::sized);
        byte[] frame = serve(unsealed);
        host.runRequests(cluster.admin.publicKey());
        return reply(frame);
    }

    private byte[] redeem(byte[] claim) {
        return reply(serve(Frame.start(new Buffer(), Frame.REDEEM).raw(claim))).note();
    }

    private byte[] serve(Buffer unsealed) {
        byte[] frame = Frame.authenticate(unsealed, keys);
        host.serveFrame(CHANNEL, frame);
        return frame;
    }

    private Reply reply(byte[] frame) {
        var reply = new Reply(host.reply(), keys, Frame.tag(frame));
        host.commit();
        return reply;
    }
}
