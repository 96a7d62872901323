package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.protocol.Position;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.channel.ChannelKeys;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.channel.Reply;
import io.tallystick.protocol.channel.Statement;
import io.tallystick.protocol.channel.TransactionClaim;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.commit.CommitRequest;
import io.tallystick.protocol.commit.Voucher;
import io.tallystick.protocol.request.Op;
import io.tallystick.protocol.request.Status;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.protocol.verifier.VerifierPort;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** R20: a verifier vouches only for what is final, and acts only on what another verifier of its generation vouched. */
class VouchersTest extends ThreeShards {
    @Test
    void voteComesOnlyOnceItsEpochIsCertified() {
        ScriptedHost host = hosts.get(0);
        assertThat(runProvisionally(0, transfer("a").prepareRequest(0)).vouchers())
                .isEmpty();
        host.endEpoch();
        assertThat(notice(0)).isEmpty();
        host.certifyClosed();
        assertThat(Voucher.readAll(notice(0))).singleElement().matches(Voucher::isVote);
        assertThat(notice(0)).isEmpty();
    }

    @Test
    void roundForAnEarlierEpochReleasesNoVote() {
        hosts.get(0).endEpoch();
        runProvisionally(0, transfer("a").prepareRequest(0));
        hosts.get(0).certifyClosed();
        assertThat(notice(0)).isEmpty();
    }

    @Test
    void hostGetsNoVoucherBeforeItsRequestIsFinal() {
        ScriptedHost host = hosts.get(0);
        host.beginOwn(CommitRequest.report());
        assertThat(host.ask(Instruction.COLLECT_VOUCHERS)).isEmpty();
        host.certify();
        assertThat(host.ask(Instruction.COLLECT_VOUCHERS)).hasSize(Voucher.BYTES);
    }

    @Test
    void voteOnAFalseValueIsNeverGiven() {
        run(0, put(0, "100"));
        ScriptedHost host = hosts.get(0);
        byte[] part = ScriptedHost.join(Op.IF_VALUE.request(key(0), bytes("999")), put(0, "989"));
        var deal = new Deal(Map.of(0, part, DECIDER, put(DECIDER, "10")));
        Told told = runProvisionally(
                0,
                deal.prepareRequest(0),
                () -> host.stepAndForget(host.cells.get(host.provingKey()).withValue("999")));
        assertThat(told.status()).isEqualTo(Status.WRITTEN);
        assertCaught(0, Violation.EPOCH_UNBALANCED, host::certify);
        assertCaught(0, Violation.REPLAY_MISMATCH, () -> restart(0, host.log));
    }

    @Test
    void followerRunsNoRequestOfTheHosts() {
        hosts.set(0, new ScriptedHost(cluster, 0).follow());
        assertCaught(0, Violation.OUT_OF_TURN, () -> hosts.get(0).beginOwn(CommitRequest.report()));
    }

    @Test
    void replayVouchesForNothing() {
        transfer("a").prepare(0);
        restart(0, hosts.get(0).log);
        assertThat(hosts.get(0).ask(Instruction.COLLECT_VOUCHERS)).isEmpty();
    }

    @Test
    void hostsRequestCannotRunInsideAReply() {
        assertCaught(
                0,
                Violation.OUT_OF_TURN,
                () -> runProvisionally(0, put(0, "a"), () -> {
                    hosts.get(0).tell(Instruction.HOST_REQUEST).sized(CommitRequest.report());
                    hosts.get(0).flush();
                }));
    }

    @Test
    void frameWithAnyBitOfAVoucherChangedIsRefusedWithoutAnAlarm() {
        Deal deal = transfer("a");
        Voucher first = deal.prepare(0);
        Voucher second = deal.prepare(1);
        for (int at = 0; at < Voucher.BYTES; at++) {
            var forged = new Voucher(new Reader(Stage.flipped(second.bytes(), at)));
            hosts.get(DECIDER).tell(Instruction.CHECK_VOUCHERS).sized(deal.decideRequest(first, forged));
            assertThat(hosts.get(DECIDER).flush().done()).as("byte %d", at).isFalse();
        }
        var forged = new Voucher(new Reader(Stage.flipped(second.bytes(), Voucher.BYTES - 1)));
        assertThat(admits(DECIDER, deal.decideRequest(first, forged))).isFalse();
        client = cluster.clerk;
        assertThat(read(DECIDER)).isEqualTo("absent");
    }

    @Test
    void hostThatRunsAForgedVoucherIsCaught() {
        Deal deal = transfer("a");
        deal.prepare(0);
        var forged = new Buffer();
        Voucher.aborted(DECIDER, deal.id).seal(Position.NONE, cluster.secret.backupKey(), forged);
        assertCaught(
                0,
                Violation.FORGED_VOUCHER,
                () -> hosts.get(0).beginOwn(CommitRequest.resolve(new Voucher(new Reader(forged.toArray())))));
    }

    @Test
    void voucherOfAnEarlierGenerationIsRefusedAndThePartResolvesAfresh() {
        Deal deal = transfer("a");
        List<byte[]> undecided = List.copyOf(hosts.get(DECIDER).log);
        Voucher lost = deal.commit().voucherFor(0);
        ClusterFile next = cluster.beginGeneration(2, cluster.file.clients());
        hosts.set(0, new ScriptedHost(cluster, 0).restore(next, hosts.get(0).log));
        hosts.set(DECIDER, new ScriptedHost(cluster, DECIDER).restore(next, undecided));

        hosts.get(0).tell(Instruction.CHECK_VOUCHERS).sized(CommitRequest.resolve(lost));
        assertThat(hosts.get(0).flush().done()).isFalse();
        Voucher vote = runForHost(0, CommitRequest.vote(deal.id)).voucher();
        resolve(0, runForHost(DECIDER, CommitRequest.inquire(vote)).voucher());
        assertThat(read(0)).isEqualTo("absent");
    }

    @Test
    void factsThatAreNeverCollectedAreBounded() {
        ScriptedHost host = hosts.get(0);
        for (int i = 0; i < VerifierPort.WAITING_VOUCHERS + 10; i++) {
            host.tell(Instruction.HOST_REQUEST).sized(CommitRequest.report());
        }
        host.certify();
        assertThat(host.ask(Instruction.COLLECT_VOUCHERS)).hasSize(VerifierPort.WAITING_VOUCHERS * Voucher.BYTES);
    }

    @Test
    void factsAreBoundedOverAllChannelsToo() {
        Deal deal = transfer("a");
        deal.abort();
        byte[] again = CommitRequest.abort(deal.start, deal.plan.digest());
        ScriptedHost host = hosts.get(DECIDER);
        var channels = new HashMap<Integer, ChannelKeys>();
        for (int number = 100; number < 112; number++) {
            channels.put(number, host.openChannel(number, client));
            for (int i = 0; i < VerifierPort.WAITING_VOUCHERS; i++) {
                byte[] frame =
                        Frame.authenticate(Frame.start(new Buffer(), 0, time).sized(again), channels.get(number));
                host.serveFrame(number, frame);
                host.begin(client.publicKey());
                host.finishRequest();
                assertThat(new Reply(host.reply(), channels.get(number), Frame.tag(frame)).note())
                        .isEmpty();
            }
        }
        host.certify();

        int bytes = channels.keySet().stream()
                .mapToInt(number -> new Reply(host.notice(number), channels.get(number), new byte[0]).note().length)
                .sum();
        assertThat(bytes / Voucher.BYTES).isEqualTo(16_384);
    }

    @Test
    void frameWithNoTimeOrOneBefore1970IsRefusedWithoutAnAlarm() {
        ScriptedHost host = hosts.get(0);
        var frames = new ArrayList<Buffer>();
        for (long wrong : new long[] {0, -1, Long.MIN_VALUE}) {
            frames.add(Frame.start(new Buffer(), 0, wrong).sized(put(0, "a")));
        }
        // The tag, which would be read as the rest of the time, differs on each channel.
        for (int length = 0; length < 4 * Long.BYTES; length++) {
            frames.add(Frame.start(new Buffer(), Frame.TIMED | Frame.REDEEM).raw(new byte[length % Long.BYTES]));
        }
        int number = 100;
        for (Buffer frame : frames) {
            ChannelKeys keys = host.openChannel(++number, client);
            assertThat(host.admit(number, Frame.authenticate(frame, keys))).isFalse();
        }
        assertThat(read(0)).isEqualTo("absent");
    }

    @Test
    void receiptIsSignedOnlyForTheCallersOwnCommitAndPlan() {
        Deal aborted = transfer("a");
        Voucher abort = aborted.abort().voucher();
        Deal deal = transfer("b");
        Voucher commit = deal.commit().voucherFor(0);
        var forged = new Voucher(new Reader(Stage.flipped(commit.bytes(), Voucher.BYTES - 1)));
        byte[] claim = TransactionClaim.of(deal.plan.digest(), commit);

        Statement signed = Statement.read(new Reader(redeem(DECIDER, claim)));
        assertThat(signed.client).isEqualTo("admin");
        assertThat(signed.time).isEqualTo(commit.time);
        assertThat(redeem(DECIDER, TransactionClaim.of(aborted.plan.digest(), abort)))
                .isEmpty();
        assertThat(redeem(DECIDER, TransactionClaim.of(aborted.plan.digest(), commit)))
                .isEmpty();
        assertThat(redeem(DECIDER, TransactionClaim.of(deal.plan.digest(), forged)))
                .isEmpty();
        assertThat(redeem(DECIDER, Arrays.copyOf(claim, 40))).isEmpty();
        assertThat(redeem(0, claim)).isEmpty();
        client = cluster.clerk;
        assertThat(redeem(DECIDER, claim)).isEmpty();
    }
}
