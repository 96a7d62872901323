package io.tallystick.tests.lying;

import static io.tallystick.tests.lying.ScriptedHost.NODE;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.protocol.Violation;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.protocol.verifier.TableShape;
import io.tallystick.tests.lying.ScriptedHost.Checkpoint;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** R4a: a verifier that is loading a checkpoint tags any page under the shard's lasting key. Such tags must be of no use. */
class BorrowedTagsTest extends Stage {
    private byte[] page;
    private List<byte[]> path;
    private Checkpoint checkpoint;

    private byte[] falsePage;
    private List<byte[]> falsePath;

    @BeforeEach
    void borrowTags() {
        put("a", "100");
        host.loadEmptyPath();
        host.load("a");
        page = host.storePage(0);
        path = host.writeBackPath();
        checkpoint = host.checkpoint();
        falsePage = flipped(page, page.length - 1);
        falsePath = pathAbove(falsePage);
    }

    @Test
    void borrowedTagsAreUnderTheShardsKey() {
        assertThat(pathAbove(page)).containsExactlyElementsOf(path);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4, TableShape.LOWEST_DEPTH})
    void falseNodeInALaterIncarnation(int falseDepth) {
        loadTruePath(falseDepth - 1);
        assertCaught(
                Violation.NODE_MISMATCH,
                () -> host.loadNode(TableShape.slot(falseDepth, 0), falsePath.get(falseDepth - 1)));
    }

    @Test
    void falsePageInALaterIncarnation() {
        loadTruePath(TableShape.LOWEST_DEPTH);
        assertCaught(Violation.PAGE_MISMATCH, () -> host.openPage(0, falsePage));
    }

    @Test
    void falseNodeInTheServingIncarnation() {
        host.dropNode(NODE);
        assertCaught(Violation.NODE_MISMATCH, () -> host.loadNode(NODE, falsePath.get(TableShape.LOWEST_DEPTH - 1)));
    }

    @Test
    void falsePagesSealedBeforeTheyAreCompared() {
        host = adopting(falsePage);
        host.writeBackPath();
        assertOutOfTurn(() -> host.tell(Instruction.BEGIN_CHECKPOINT));
    }

    private ScriptedHost adopting(byte[] shown) {
        var other = new ScriptedHost(cluster, 0);
        other.beginCheckpointLoad(other.clusterFile, checkpoint.seal(), true);
        other.loadEmptyPath();
        other.adoptPage(0, shown);
        return other;
    }

    private List<byte[]> pathAbove(byte[] shown) {
        return adopting(shown).writeBackPath();
    }

    private void loadTruePath(int depths) {
        newHost().follow(checkpoint);
        for (int depth = 1; depth <= depths; depth++) {
            host.loadNode(TableShape.slot(depth, 0), path.get(depth - 1));
        }
        host.flush();
    }
}
