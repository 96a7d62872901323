package io.tallystick.tests.lying;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.enclave.counter.Quorum;
import io.tallystick.owner.backup.Cut;
import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.counter.CounterRequest;
import io.tallystick.protocol.verifier.RecordHeader;
import io.tallystick.tests.support.TestCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** R26: wherever each shard's position is read, the backup ends where no transaction straddles it. */
class CutTest extends ThreeShards {
    private static final int START = 1;

    /** The cut, as LSNs, for a second reading of these. The first reading is of each shard's start record. */
    private List<Long> cut(int... second) {
        var stretches = new ArrayList<Cut.Stretch>();
        for (int shard = 0; shard < second.length; shard++) {
            stretches.add(stretch(shard));
            hosts.get(shard).log.subList(START, second[shard]).forEach(stretches.get(shard)::add);
        }
        return Cut.within(stretches).stream().map(head -> head.position().lsn()).toList();
    }

    private Cut.Stretch stretch(int shard) {
        return new Cut.Stretch(
                cluster.secret, shard, RecordHeader.logHead(hosts.get(shard).log.get(0)));
    }

    @Test
    void recordGoesIfItRestsOnOneThatIsMissing() {
        // Record 2 is each shard's prepare or decision, record 3 a resolve, and the decider's record 3 forgets.
        Told decided = transfer("a").commit();
        resolve(0, decided.voucherFor(0));
        resolve(1, decided.voucherFor(1));
        forget(report(0), report(1));

        assertThat(cut(3, 3, 3)).containsExactly(3L, 3L, 3L);
        assertThat(cut(3, 2, 2)).as("a part in doubt").containsExactly(3L, 2L, 2L);
        assertThat(cut(3, 3, 1)).as("parts applied without their decision").containsExactly(2L, 2L, 1L);
        assertThat(cut(3, 1, 3)).as("a commit without a prepare").containsExactly(2L, 1L, 1L);
        assertThat(cut(3, 2, 3)).as("a commit forgotten before it was applied").containsExactly(3L, 2L, 2L);
    }

    @Test
    void nodeCanNeitherChangeNorSkipARecord() {
        resolve(0, transfer("a").commit().voucherFor(0));
        List<byte[]> log = hosts.get(0).log;
        assertThatThrownBy(() -> stretch(0).add(log.get(2))).isInstanceOf(MalformedException.class);
        assertThatThrownBy(() -> stretch(0).add(Stage.flipped(log.get(1), log.get(1).length - 1)))
                .isInstanceOf(MalformedException.class);
    }

    @Test
    void cutDoesNotTakeALostTailForTheHistoryThatAVoteRestsOn() {
        // The same seed gives the same clients and secret.
        var three = new TestCluster(3, 3, 1);
        for (int shard = 0; shard <= DECIDER; shard++) {
            hosts.set(shard, new ScriptedHost(three, shard).create());
        }
        List<LogHead> first = List.of(reading(three, 0), reading(three, 1), reading(three, DECIDER));

        // Shard 0's host has one endorser of three advance to a tail, and the owner's second reading includes that one.
        ScriptedHost old = hosts.get(0);
        List<byte[]> certified = List.copyOf(old.log);
        for (int i = 0; i < 3; i++) {
            runProvisionally(0, put(0, "tail"));
        }
        old.endEpoch();
        TestCluster.ask(three.endorsers.get(2), old.beginRound());
        LogHead secondOfVoter = reading(three, 0);

        // The other two let a successor start without the tail. It votes, before the owner reads the decider.
        var third = three.endorsers.remove(2);
        hosts.set(0, new ScriptedHost(three, 0).recover(certified));
        hosts.get(0).certify();
        three.endorsers.add(third);
        new Deal(Map.of(0, put(0, "a"), DECIDER, put(DECIDER, "a"))).commit();
        List<LogHead> second = List.of(secondOfVoter, reading(three, 1), reading(three, DECIDER));

        List<List<byte[]>> logs = List.of(old.log, hosts.get(1).log, hosts.get(DECIDER).log);
        var stretches = new ArrayList<Cut.Stretch>();
        for (int shard = 0; shard <= DECIDER; shard++) {
            var stretch = new Cut.Stretch(three.secret, shard, first.get(shard));
            logs.get(shard).stream().skip(1).forEach(stretch::add);
            assertThat(stretch.end()).isEqualTo(second.get(shard));
            stretches.add(stretch);
        }
        List<LogHead> cut = Cut.within(stretches);
        assertThat(replayed(three, DECIDER, logs, cut).state.decisions())
                .as("commits in the backup, against the parts that it has for them")
                .isEqualTo(replayed(three, 0, logs, cut).state.parts().count());
    }

    /** As the owner reads the counter, when the last two endorsers answer. */
    private LogHead reading(TestCluster of, int shard) {
        var quorum = new Quorum(of.secret, of.file.topology(), shard, of.random);
        return quorum.count(of.askEndorsers(quorum.ask(CounterRequest.READ, 0, LogHead.NONE))
                .subList(1, 3));
    }

    private ScriptedHost replayed(TestCluster of, int shard, List<List<byte[]>> logs, List<LogHead> cut) {
        ScriptedHost host = new ScriptedHost(of, shard).follow();
        logs.get(shard).stream().limit(cut.get(shard).position().lsn()).forEach(host::replay);
        return host;
    }
}
