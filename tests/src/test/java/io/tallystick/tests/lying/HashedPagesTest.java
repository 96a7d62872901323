package io.tallystick.tests.lying;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.request.Semantics;
import io.tallystick.protocol.verifier.CheckpointSeal;
import io.tallystick.protocol.verifier.HashedTable;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.protocol.verifier.TableShape;
import io.tallystick.tests.support.PageBytes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** R11: lies about a checkpoint of the first semantics, whose pages the verifier checks by their hashes and converts. */
class HashedPagesTest extends Stage {
    private byte[] seal;

    // The pages 0 and 1, as whole cells. The first has the sentinel and a=100, and the second b=200.
    private List<byte[]> firstCells;
    private byte[] first;
    private byte[] second;

    /** Seals the shard's state as the first semantics did. */
    @BeforeEach
    void sealHashedPages() {
        put("a", "100");
        put("b", "200");
        certify();
        firstCells = List.of(host.cells.get("").cell(), host.cells.get("a").cell());
        first = ScriptedHost.join(firstCells.get(0), firstCells.get(1));
        second = host.cells.get("b").cell();
        byte[] rootHash = rootHashOf(Map.of(0, Sha256.of(first), 1, Sha256.of(second)));
        var today = new CheckpointSeal(host.checkpoint().seal());
        Buffer old = new Buffer().u16(Semantics.FIRST).u16(ClusterSecret.KEY_ID).raw(rootHash);
        old.raw(today.clusterFileHash())
                .raw(today.logHead().tag())
                .i64(host.state.sequence())
                .i64(host.state.keys());
        seal = CheckpointSeal.finish(
                today.lineage().write(old), Sha256.of(new byte[0]), cluster.secret.checkpointKey(0));
    }

    @Test
    void convertedPagesServeTheSameCells() {
        beginPages();
        host.adoptPage(0, first);
        host.adoptPage(1, second);
        host.tell(Instruction.END_PAGES);
        host.loadCheckpointCells(List.of());
        host.promote();
        host.startServingAfter(List.of());
        reconnect();
        byte[] converted = PageBytes.pageOf(firstCells);
        var read = answer(get("a"), () -> {
            host.openPage(0, converted);
            host.applyInPage(converted, 1);
        });
        certify();
        assertThat(text(read)).isEqualTo("100");
        assertThat(read.isFinal()).isTrue();
    }

    @Test
    void rootHashCoversPagesUnderManyNodes() {
        var table = new HashedTable();
        var hashes = new HashMap<Integer, byte[]>();
        for (int number : new int[] {0, 1, 18, 19, 300, 70_000, 70_001, TableShape.MAX_PAGES - 1}) {
            hashes.put(number, Sha256.of(new Buffer().i32(number).toArray()));
            table.add(number, hashes.get(number));
        }
        assertThat(table.rootHash()).isEqualTo(rootHashOf(hashes));
    }

    /** The old seal has no salt, and no bytes of it may stand in for one. */
    @Test
    void eachConversionTagsUnderAKeyOfItsOwn() {
        beginPages();
        host.adoptPage(0, first);
        byte[] node = host.writeBack(ScriptedHost.NODE);
        beginPages();
        host.adoptPage(0, first);
        assertThat(host.writeBack(ScriptedHost.NODE)).isNotEqualTo(node);
    }

    @Test
    void changedPage() {
        beginPages();
        host.adoptPage(0, first);
        host.adoptPage(1, flipped(second, second.length - 1));
        assertMismatch(() -> host.tell(Instruction.END_PAGES));
    }

    @Test
    void pageLeftOut() {
        beginPages();
        host.adoptPage(0, first);
        assertMismatch(() -> host.tell(Instruction.END_PAGES));
    }

    /** Only the last node of each depth is held, so going back would forget that the false page was ever hashed. */
    @Test
    void falsePageAndThenTheTrueOnesBeforeIt() {
        beginPages();
        host.loadNode(ScriptedHost.NODE + 1, ScriptedHost.EMPTY);
        host.adoptPage(TableShape.FANOUT, second);
        assertMismatch(() -> host.adoptPage(0, first));
    }

    @Test
    void falsePageAndThenTheTrueOneUnderItsNumber() {
        beginPages();
        host.adoptPage(0, second);
        assertMismatch(() -> host.adoptPage(0, first));
    }

    @Test
    void halfOfTheRootHashTakenForATag() {
        assertMismatch(() -> newHost().beginCheckpointLoad(host.clusterFile, seal, false));
    }

    /** Works the root out level by level, from the pages' hashes by their numbers. */
    private static byte[] rootHashOf(Map<Integer, byte[]> pageHashes) {
        Map<Integer, byte[]> level = pageHashes;
        for (int depth = TableShape.LOWEST_DEPTH; depth > 0; depth--) {
            var nodes = new HashMap<Integer, byte[]>();
            level.forEach((place, hash) -> {
                byte[] node = nodes.computeIfAbsent(place / TableShape.FANOUT, any -> new byte[HashedTable.NODE_BYTES]);
                System.arraycopy(hash, 0, node, place % TableShape.FANOUT * Sha256.BYTES, Sha256.BYTES);
            });
            nodes.replaceAll((place, node) -> Sha256.of(node));
            level = nodes;
        }
        return level.get(0);
    }

    private void beginPages() {
        newHost().beginCheckpointLoad(host.clusterFile, seal, true);
        host.loadEmptyPath();
    }

    private void assertMismatch(Runnable lie) {
        assertCaught(Violation.CHECKPOINT_MISMATCH, lie);
    }
}
