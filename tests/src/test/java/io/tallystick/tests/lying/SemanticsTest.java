package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Entry;
import io.tallystick.client.Mode;
import io.tallystick.client.Transaction;
import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.crypto.Hmac;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.request.Semantics;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.protocol.verifier.RecordHeader;
import io.tallystick.tests.lying.ScriptedHost.Checkpoint;
import io.tallystick.tests.support.TestCluster;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** R10: history replays under the semantics that it was written under. The test has the secret, and plays other releases. */
class SemanticsTest extends Stage {
    private static final int RESULTS_DIGEST_AT = RecordHeader.BYTES - Hmac.TAG_BYTES - Sha256.BYTES;

    /** The log so far, as a release with those semantics would have sealed it. */
    private List<byte[]> sealedUnder(int semantics) {
        Hmac key = cluster.secret.logKey(0);
        var records = new ArrayList<byte[]>();
        byte[] previous = LogHead.start(cluster.file.bytes()).tag();
        for (byte[] record : host.log) {
            byte[] body = Arrays.copyOfRange(record, RecordHeader.BYTES, record.length);
            byte[] results = body.length == 0 && semantics == Semantics.FIRST
                    ? Sha256.of(body)
                    : Arrays.copyOfRange(record, RESULTS_DIGEST_AT, RESULTS_DIGEST_AT + Sha256.BYTES);
            Position position = RecordHeader.position(record);
            byte[] seal = RecordHeader.make(key, semantics, 0, position, previous, Sha256.of(body), results);
            records.add(ScriptedHost.join(seal, body));
            previous = RecordHeader.tag(seal);
        }
        return records;
    }

    /** Starts on those records, with a counter that has certified nothing. */
    private void startOn(List<byte[]> records) {
        cluster = new TestCluster(1, 1, 1);
        newHost().follow();
        host.show(Instruction.PROMISED, cluster.askEndorsers(host.claim(2)));
        host.startServingAfter(records);
    }

    @Test
    void logOfTheFirstSemanticsReplaysAndGoesOnUnderTheCurrent() {
        put("a", "100");
        startOn(sealedUnder(Semantics.FIRST));
        client = connect(cluster.admin, Mode.DEFERRED);
        debit();
        assertThat(host.log).extracting(RecordHeader::semantics).containsExactly(1, 1, 2, 2);
        restart(host.log);
        assertThat(readText("a")).isEqualTo("090");
    }

    @Test
    void recordCannotUseAnOperationOfLaterSemantics() {
        put("a", "100");
        debit();
        assertCaught(Violation.REPLAY_MISMATCH, () -> startOn(sealedUnder(Semantics.FIRST)));
    }

    @Test
    void recordOfALaterReleaseIsNotRunUnderTheseRules() {
        assertCaught(Violation.LATER_RELEASE, () -> startOn(sealedUnder(Semantics.CURRENT + 1)));
    }

    @Test
    void checkpointOfALaterReleaseIsNotLoaded() {
        Checkpoint taken = host.checkpoint();
        Buffer seal = new Buffer()
                .u16(Semantics.CURRENT + 1)
                .raw(taken.seal(), Short.BYTES, taken.seal().length - Short.BYTES - Hmac.TAG_BYTES);
        seal.raw(cluster.secret.checkpointKey(0).add(seal.toArray()).tag());
        var later = new Checkpoint(taken.file(), seal.toArray(), taken.cells());
        assertCaught(Violation.LATER_RELEASE, () -> newHost().follow(later));
    }

    @Test
    void hostCannotChangeARecordsSemantics() {
        byte[] record = host.log.get(0).clone();
        record[1] = Semantics.FIRST;
        assertCaught(Violation.FORGED_RECORD, () -> restart(List.of(record)));
    }

    private void debit() {
        Entry read = readEntry("a");
        var guarded = new Transaction().ifVersion(read.key(), read.version());
        honestly(client.commitAsync(guarded.put(read.key(), bytes("090"))));
    }
}
