package io.tallystick.shard;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.protocol.Era;
import io.tallystick.protocol.Mark;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.request.ShardState;
import io.tallystick.protocol.verifier.CheckpointSeal;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.protocol.verifier.RecordSeal;
import io.tallystick.shard.checkpoint.CheckpointImage;
import io.tallystick.shard.checkpoint.CheckpointSource;
import io.tallystick.shard.link.InstructionWriter;
import io.tallystick.shard.link.VerifierLink;
import io.tallystick.shard.store.CellStore;
import io.tallystick.shard.store.Snapshot;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionException;

/** Brings a new verifier from nothing, or from the newest checkpoint, to the end of the log, and logs its start. */
final class Startup {
    /** Where replay begins, and the verifier's request for an incarnation. */
    private record Base(ShardState state, Mark mark, byte[] counterRequest) {}

    private final Environment environment;
    private final VerifierLink link;
    private final InstructionWriter writer;
    private final CellStore store;

    private long checkpointBytes;
    private long acceptedRecords;
    private Mark reached = Mark.NONE;

    Startup(Environment environment, VerifierLink link, InstructionWriter writer, CellStore store) {
        this.environment = environment;
        this.link = link;
        this.writer = writer;
        this.store = store;
    }

    /** Nothing that is stored changes unless the verifier accepts it. */
    Engine run(int shard, Origin origin) throws IOException {
        int incarnation = Era.incarnation(environment.counter().promisedEra(shard)) + 1;
        Base base = origin.checkpoint().exists()
                ? loadCheckpoint(shard, incarnation, origin)
                : startEmpty(shard, incarnation, origin);
        List<byte[]> promises = askCounter(base.counterRequest);
        require(link.call(Instruction.PROMISED, out -> VerifierLink.appendEndorsements(out, promises)));

        var engine = new Engine(link, store, base.state, environment.log());
        reached = base.mark;
        for (byte[] record = origin.log().read();
                record != null;
                record = origin.log().read()) {
            engine.replay(record, mark -> {
                acceptedRecords++;
                reached = mark;
            });
            store.trim();
            link.poll();
        }
        byte[] seal = require(endReplay(base, origin));
        base.state.enter(RecordSeal.position(seal).era());
        environment.log().beginAppending();
        engine.append(seal, new byte[0]);
        return engine;
    }

    private VerifierLink.Outcome endReplay(Base base, Origin origin) {
        Origin.Signer owner = origin.owner();
        if (owner == null) {
            return link.call(Instruction.RESUME, out -> {});
        }
        link.flush();
        link.awaitSent();
        byte[] signature = owner.sign(base.counterRequest, reached);
        base.state.beginGeneration(origin.cluster());
        return link.call(Instruction.GENESIS, out -> out.sized(signature));
    }

    long acceptedRecords() {
        return acceptedRecords;
    }

    /** The size of the checkpoint that was loaded, or 0. */
    long checkpointBytes() {
        return checkpointBytes;
    }

    private Base startEmpty(int shard, int incarnation, Origin origin) throws IOException {
        byte[] clusterFile = origin.log().firstClusterFile();
        byte[] request = require(link.call(Instruction.START, out -> {
            out.i32(incarnation).sized(origin.cluster().bytes()).sized(clusterFile);
            store.storeSentinel();
        }));
        return new Base(new ShardState(shard, ClusterFile.parse(clusterFile)), Mark.start(clusterFile), request);
    }

    private Base loadCheckpoint(int shard, int incarnation, Origin origin) throws IOException {
        var image = new CheckpointImage();
        origin.checkpoint().read(image::add);
        image.finish();
        byte[] request = require(link.call(
                Instruction.START_FROM_CHECKPOINT,
                out -> out.i32(incarnation)
                        .sized(origin.cluster().bytes())
                        .sized(image.clusterFile())
                        .sized(image.seal())
                        .raw(image.pageHashes().root())));
        // Cells that do not match are kept out of the index, where they could do anything. The verifier then refuses.
        if (image.matchesSeal()) {
            writer.restore(image.pageHashes());
            restore(origin.checkpoint(), true);
            restore(origin.checkpoint(), false);
        }
        link.tell(Instruction.END_CHECKPOINT);
        link.flush();
        link.awaitSent();

        var seal = new CheckpointSeal(image.seal());
        var state = new ShardState(shard, ClusterFile.parse(image.clusterFile()));
        seal.restore(state);
        origin.log().skipThrough(seal.lineage().end().lsn());
        checkpointBytes = image.bytes();
        return new Base(state, seal.mark(), request);
    }

    /** Reads the checkpoint for its pages, or for its cells, which are placed among the pages and so come second. */
    private void restore(CheckpointSource checkpoint, boolean pages) throws IOException {
        Snapshot target = new Snapshot() {
            @Override
            public void page(int slot, byte[] bytes, int at, int length) {
                store.restorePage(slot, bytes, at, length);
            }

            @Override
            public void cell(byte[] bytes, int cell) {
                store.restoreCell(bytes, cell);
            }
        };
        checkpoint.read(block -> {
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
