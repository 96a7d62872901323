package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Transaction;
import io.tallystick.enclave.verifier.Verifier;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.cell.Workspace;
import io.tallystick.protocol.channel.Alarm;
import io.tallystick.protocol.channel.ChannelKeys;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.channel.Reply;
import io.tallystick.protocol.request.Status;
import io.tallystick.protocol.verifier.Answer;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.protocol.verifier.RecordHeader;
import io.tallystick.protocol.verifier.VerifierPort;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** R3, R6 and R12: instructions out of turn, and batches made to exhaust or confuse the verifier. */
class TurnsTest extends Stage {
    @ParameterizedTest
    @ValueSource(
            ints = {
                Instruction.NEXT,
                Instruction.RESUME,
                Instruction.COMMIT,
                Instruction.START_EPOCH,
                Instruction.BEGIN_ROUND
            })
    void nothingComesBeforeTheStart(int instruction) {
        newHost();
        assertThat(assertOutOfTurn(() -> host.tell(instruction)).era()).isZero();
    }

    @ParameterizedTest
    @ValueSource(
            ints = {
                Instruction.NEXT,
                Instruction.REPLY,
                Instruction.KEEP,
                Instruction.COMMIT,
                Instruction.RESUME,
                Instruction.CLOSE_EPOCH
            })
    void instructionWithNothingToActOn(int instruction) {
        assertOutOfTurn(() -> host.tell(instruction));
    }

    @Test
    void secondStart() {
        assertOutOfTurn(() -> host.start(2));
    }

    @Test
    void secondPromise() {
        assertOutOfTurn(() -> host.show(Instruction.PROMISED, List.of()));
    }

    @Test
    void replayOrGenesisWhileServing() {
        assertOutOfTurn(() -> host.beginReplay(host.log.get(0)));
        createShard();
        assertOutOfTurn(() -> host.tell(Instruction.GENESIS).sized(new byte[64]));
    }

    @ParameterizedTest
    @ValueSource(ints = {Instruction.REPLAY, Instruction.RESUME, Instruction.GENESIS, Instruction.COMMIT})
    void recordLeftHalfReplayed(int instruction) {
        put("a", "100");
        List<byte[]> log = host.log;
        newHost().startAndReplay(log.subList(0, 1));
        host.beginReplay(log.get(1));
        host.beginReplayed();
        assertOutOfTurn(() -> host.tell(instruction).sized(log.get(1)));
    }

    @Test
    void commitOfNoRecordInReplay() {
        newHost().takePromise();
        assertOutOfTurn(() -> host.tell(Instruction.COMMIT));
    }

    @Test
    void channelOpenedBeforeTheStartIsCertified() {
        host = new ScriptedHost(cluster, 0).recover(host.log);
        host.endEpoch();
        assertOutOfTurn(() -> host.openChannel(0, cluster.admin));
    }

    @Test
    void roundForAnEpochBeforeTheStartRecord() {
        byte[] first = host.log.get(0);
        newHost().startAndReplay(List.of(first));
        host.endEpoch();
        host.resume();
        assertOutOfTurn(host::beginRound);
    }

    @Test
    void promisesShownAsARound() {
        byte[] first = host.log.get(0);
        List<byte[]> promises = cluster.askEndorsers(newHost().start(2));
        host.show(Instruction.PROMISED, promises);
        host.replay(first);
        host.resume();
        assertOutOfTurn(() -> host.show(Instruction.CERTIFY, promises));
    }

    @Test
    void thirdEpochOpened() {
        host.tell(Instruction.START_EPOCH);
        assertOutOfTurn(() -> host.tell(Instruction.START_EPOCH));
    }

    @ParameterizedTest
    @ValueSource(ints = {Instruction.START_EPOCH, Instruction.CLOSE_EPOCH})
    void epochBoundaryWithACellLoaded(int boundary) {
        prepare(boundary);
        host.load("");
        assertOutOfTurn(() -> host.tell(boundary));
    }

    @ParameterizedTest
    @ValueSource(ints = {Instruction.START_EPOCH, Instruction.CLOSE_EPOCH})
    void epochBoundaryInsideARequest(int boundary) {
        prepare(boundary);
        var unused = begin(get("a"));
        assertOutOfTurn(() -> host.tell(boundary));
    }

    @ParameterizedTest
    @ValueSource(ints = {Instruction.START_EPOCH, Instruction.CLOSE_EPOCH})
    void epochBoundaryInsideARecord(int boundary) {
        prepare(boundary);
        var unused = begin(putAsync("a", "100"));
        host.step();
        host.reply();
        assertOutOfTurn(() -> host.tell(boundary));
    }

    @ParameterizedTest
    @ValueSource(ints = {Instruction.COMMIT, Instruction.SERVE, Instruction.NOTIFY, Instruction.CLOSE})
    void replyInterrupted(int instruction) {
        var unused = begin(putAsync("a", "100"));
        host.step();
        assertOutOfTurn(() -> host.tell(instruction).u16(0));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, VerifierPort.CHANNELS})
    void channelThatIsNotOpen(int channel) {
        assertOutOfTurn(() -> host.tell(Instruction.NOTIFY).u16(channel));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, VerifierPort.CHANNELS})
    void channelOpenedOverAnotherOrOutOfRange(int channel) {
        host.openChannel(0, cluster.admin);
        assertOutOfTurn(() -> host.openChannel(channel, cluster.clerk));
    }

    @Test
    void replyGrownWithoutBound() {
        honestly(client.putAsync(bytes("a"), new byte[Limits.FULL_REPLY_BYTES - Status.HEADER_BYTES - 21]));
        var calls = List.of(get("a"), get("a"));
        var unused = begin(calls.get(0));
        host.step();
        assertThat(host.results.size()).isEqualTo(Limits.FULL_REPLY_BYTES);
        assertOutOfTurn(() -> host.tell(Instruction.NEXT));
    }

    @Test
    void recordGrownWithoutBound() {
        var unusedFirst = begin(client.putAsync(bytes("a"), new byte[RecordHeader.FULL_BODY_BYTES - 16]));
        host.step();
        deliver(host.reply());
        assertOutOfTurn(() -> {
            var unused = begin(get("a"));
        });
    }

    @Test
    void admittedBytesAreBoundedAndGivenBack() {
        byte[] request = new byte[VerifierPort.ADMITTED_BYTES / 2 - 1024 - 38];
        ChannelKeys first = host.openChannel(0, cluster.admin);
        ChannelKeys second = host.openChannel(1, cluster.admin);
        admit(0, first, request);
        admit(1, second, request);
        host.tell(Instruction.CLOSE).u16(0);
        host.serve(1, Frame.requests(admit(1, second, request)));
        host.begin(0);
        host.reply();
        admit(1, second, request);
        assertOutOfTurn(() -> admit(1, second, new byte[0]));
    }

    @Test
    void afterAnAlarmEvenAnHonestBatchGetsThatAlarm() {
        assertOutOfTurn(() -> host.tell(Instruction.CLOSE_EPOCH));
        assertOutOfTurn(() -> host.tell(Instruction.START_EPOCH));
        assertOutOfTurn(() -> {});
    }

    @Test
    void admittedFramesAreBounded() {
        ChannelKeys keys = host.openChannel(0, cluster.admin);
        for (int i = 0; i < VerifierPort.ADMITTED_FRAMES; i++) {
            admit(0, keys, new byte[0]);
        }
        assertOutOfTurn(() -> admit(0, keys, new byte[0]));
    }

    @Test
    void smallBatchThatMakesHugeCells() {
        honestly(client.putAsync(bytes("a"), new byte[Limits.VALUE_BYTES]));
        var transaction = new Transaction();
        for (int i = 99; i > 70; i--) {
            transaction.put(bytes("b" + i), new byte[0]);
        }
        var unused = begin(client.commitAsync(transaction));
        host.load("a");
        assertMalformed(() -> {
            while (!host.interpreter.isDone()) {
                host.apply(0);
            }
            host.storeAll();
        });
    }

    @Test
    void smallBatchThatAsksForHugeOutput() {
        host.openChannel(0, cluster.admin);
        assertMalformed(() -> {
            for (int i = 0; i < VerifierPort.BATCH_BYTES / Reply.HEADER_BYTES; i++) {
                host.tell(Instruction.NOTIFY).u16(0);
            }
        });
    }

    @Test
    void tooManyCellsLoaded() {
        var sentinel = host.cells.get("");
        assertMalformed(() -> {
            for (int i = 0; i <= Workspace.CAPACITY; i++) {
                host.load(sentinel);
            }
        });
    }

    /** The list still holds the cell's offset, and the cell may since have changed. */
    @Test
    void stepOnACellThatHasBeenStored() {
        var unused = begin(get("a"));
        host.store(host.load(""));
        assertMalformed(() -> host.tell(Instruction.APPLY).u16(0));
    }

    @Test
    void nodeLoadedBeforeTheStart() {
        assertOutOfTurn(() -> newHost().loadEmptyPath());
    }

    @Test
    void cellLoadedPastTheEndOfTheList() {
        var sentinel = host.cells.get("");
        Buffer out = host.tell(Instruction.LOAD_CELL);
        assertMalformed(() -> out.u16(1).i64(sentinel.stamp()).raw(sentinel.cell()));
    }

    @ParameterizedTest
    @CsvSource({"8209,0,0", "0,8209,0", "0,0,1048769"})
    void cellLargerThanAnyThatWasStored(int key, int next, int value) {
        Buffer out = host.tell(Instruction.RESTAMP).i64(host.clock);
        assertMalformed(() -> Cell.appendHeader(out, 0, key, next, value).reserve(16 + key + next + value));
    }

    @Test
    void unknownOrTruncatedInstruction() {
        assertMalformed(() -> host.tell(99));
        createShard();
        assertMalformed(() -> host.tell(Instruction.ADMIT).u16(0).i32(-1));
        createShard();
        assertMalformed(() -> host.tell(Instruction.LOAD_CELL).u8(0));
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 2, VerifierPort.BATCH_BYTES + 1})
    void lengthThatIsNotTheBatchs(int length) {
        byte[] batch = new byte[length > 2 ? length : 1];
        batch[0] = Instruction.NEXT;
        // Only a host in the same JVM can tell this lie. Over TCP the length is what delimits the batch.
        var output = new Reader(new Verifier(cluster.secret, 0, cluster.random).execute(batch, length));
        assertThat(output.u8()).isEqualTo(Answer.ALARM);
        assertThat(new Alarm(output.sized()).violation()).isEqualTo("MALFORMED_BATCH");
    }

    private byte[] admit(int channel, ChannelKeys keys, byte[] request) {
        byte[] frame = Frame.authenticate(Frame.start(new Buffer(), 0).sized(request), keys);
        assertThat(host.admit(channel, frame)).isTrue();
        return frame;
    }

    /** Makes the boundary legal but for what the test then does. */
    private void prepare(int boundary) {
        if (boundary == Instruction.CLOSE_EPOCH) {
            host.tell(Instruction.START_EPOCH);
            host.restamp("");
        }
    }
}
