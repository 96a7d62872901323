package io.tallystick.shard;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.protocol.Era;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.request.ShardState;
import io.tallystick.protocol.verifier.CheckpointSeal;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.protocol.verifier.RecordSeal;
import io.tallystick.shard.checkpoint.CheckpointImage;
import io.tallystick.shard.link.InstructionWriter;
import io.tallystick.shard.link.VerifierLink;
import io.tallystick.shard.store.CellStore;
import io.tallystick.shard.store.Snapshot;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Brings a new verifier from nothing, or from the newest checkpoint, to the end of the log, and logs its start. */
final class Startup {
    /** Where replay begins, and the verifier's request for an incarnation. */
    private record Base(ShardState state, byte[] counterRequest) {}

    private final Environment environment;
    private final VerifierLink link;
    private final InstructionWriter writer;
    private final CellStore store;

    private long checkpointBytes;
    private long acceptedRecords;

    Startup(Environment environment, VerifierLink link, InstructionWriter writer, CellStore store) {
        this.environment = environment;
        this.link = link;
        this.writer = writer;
        this.store = store;
    }

    /**
     * Nothing that is stored changes unless the verifier accepts it.
     *
     * @param owner signs the genesis challenge of a shard that is being created; null for one that exists
     */
    Engine run(int shard, @Nullable UnaryOperator<byte[]> owner) throws IOException {
        int incarnation = Era.incarnation(environment.counter().promisedEra(shard)) + 1;
        Base base = environment.checkpoints().exists()
                ? loadCheckpoint(shard, incarnation)
                : startEmpty(shard, incarnation);
        List<byte[]> promises = askCounter(base.counterRequest);
        byte[] challenge =
                require(link.call(Instruction.PROMISED, out -> VerifierLink.appendEndorsements(out, promises)));

        Log log = environment.log();
        var engine = new Engine(link, store, base.state, log);
        for (byte[] record = log.read(); record != null; record = log.read()) {
            engine.replay(record, () -> acceptedRecords++);
            store.trim();
            link.poll();
        }
        byte[] seal = require(
                owner == null
                        ? link.call(Instruction.RESUME, out -> {})
                        : link.call(Instruction.GENESIS, out -> out.sized(owner.apply(challenge))));
        base.state.enter(RecordSeal.position(seal).era());
        log.beginAppending();
        engine.append(seal, new byte[0]);
        return engine;
    }

    long acceptedRecords() {
        return acceptedRecords;
    }

    /** The size of the checkpoint that was loaded, or 0. */
    long checkpointBytes() {
        return checkpointBytes;
    }

    private Base startEmpty(int shard, int incarnation) throws IOException {
        byte[] clusterFile = environment.log().firstClusterFile();
        byte[] request = require(link.call(Instruction.START, out -> {
            out.i32(incarnation).sized(clusterFile);
            store.storeSentinel();
        }));
        return new Base(new ShardState(shard, ClusterFile.parse(clusterFile)), request);
    }

    private Base loadCheckpoint(int shard, int incarnation) throws IOException {
        var image = new CheckpointImage();
        environment.checkpoints().read(image::add);
        image.finish();
        byte[] request = require(link.call(
                Instruction.START_FROM_CHECKPOINT,
                out -> out.i32(incarnation)
                        .sized(image.clusterFile())
                        .sized(image.seal())
                        .raw(image.pageHashes().root())));
        // Cells that do not match are kept out of the index, where they could do anything. The verifier then refuses.
        if (image.matchesSeal()) {
            writer.restore(image.pageHashes());
            restore(true);
            restore(false);
        }
        link.tell(Instruction.END_CHECKPOINT);
        link.flush();
        link.awaitSent();

        var seal = new CheckpointSeal(image.seal());
        var state = new ShardState(shard, ClusterFile.parse(image.clusterFile()));
        seal.restore(state);
        environment.log().skipThrough(seal.lineage().end().lsn());
        checkpointBytes = image.bytes();
        return new Base(state, request);
    }

    /** Reads the checkpoint for its pages, or for its cells, which are placed among the pages and so come second. */
    private void restore(boolean pages) throws IOException {
        Snapshot target = new Snapshot() {
            @Override
            public void page(int slot, byte[] page) {
                store.restorePage(slot, page);
            }

            @Override
            public void cell(byte[] bytes, int cell) {
                store.restoreCell(bytes, cell);
            }
        };
        environment.checkpoints().read(block -> {
            if (CheckpointImage.holdsPages(block) == pages) {
                CheckpointImage.unpack(block, target);
                store.trim();
                link.poll();
            }
        });
    }

    private List<byte[]> askCounter(byte[] request) {
        try {
            return environment.counter().ask(request).join();
        } catch (CompletionException e) {
            throw new ShardUnavailableException("the counter failed", Objects.requireNonNullElse(e.getCause(), e));
        }
    }

    private static byte[] require(VerifierLink.Outcome outcome) {
        byte[] bytes = outcome.bytes();
        if (!outcome.done()) {
            throw new ShardUnavailableException(new String(bytes, UTF_8));
        }
        return bytes;
    }
}
