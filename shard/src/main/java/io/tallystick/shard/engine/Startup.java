package io.tallystick.shard.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.protocol.Era;
import io.tallystick.protocol.Lineage;
import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.request.ShardState;
import io.tallystick.protocol.verifier.CheckpointSeal;
import io.tallystick.shard.Counter;
import io.tallystick.shard.LogSource;
import io.tallystick.shard.ShardUnavailableException;
import io.tallystick.shard.checkpoint.CheckpointImage;
import io.tallystick.shard.checkpoint.CheckpointSource;
import io.tallystick.shard.link.InstructionWriter;
import io.tallystick.shard.link.VerifierLink;
import io.tallystick.shard.store.CellStore;
import io.tallystick.shard.store.Pages;
import io.tallystick.shard.store.Snapshot;
import java.io.IOException;
import java.util.function.Consumer;

/** Brings a new verifier from nothing, or from the newest checkpoint, to the end of the log, and logs its start. */
final class Startup {
    /** One of the ways to read a {@link CheckpointSource}. */
    private interface Blocks {
        void read(Consumer<byte[]> reader) throws IOException;
    }

    private final Environment environment;
    private final VerifierLink link;
    private final InstructionWriter instructions;
    private final CellStore store;

    private byte[] counterRequest = new byte[0];
    private Lineage lineage = new Lineage();
    private long checkpointBytes;
    private boolean pagesCopied;
    private long acceptedRecords;
    private LogHead reached = LogHead.NONE;

    Startup(Environment environment, VerifierLink link, InstructionWriter instructions, CellStore store) {
        this.environment = environment;
        this.link = link;
        this.instructions = instructions;
        this.store = store;
    }

    /** Gives the verifier the checkpoint, or else an empty shard. Nothing that is stored changes before {@link #resume}. */
    Engine load(int shard, Origin origin, MemoryBudget.Share share) throws IOException {
        ShardState state = origin.checkpoint().exists() ? loadCheckpoint(shard, origin) : startEmpty(shard, origin);
        return new Engine(link, instructions, store, state, reached.position(), environment.log(), share);
    }

    /** Returns the verifier's request for the incarnation after {@code promisedEra}. */
    byte[] claim(long promisedEra) {
        counterRequest = require(instructions.claim(Era.incarnation(promisedEra) + 1));
        return counterRequest;
    }

    /** Waits for the counter's promise, and then replays the whole log. */
    void promiseAndReplay(int shard, Engine engine, LogSource log) throws IOException {
        Counter counter = environment.counter();
        byte[] request = claim(Epochs.awaitCounter(counter.promisedEra(shard)));
        require(instructions.promised(Epochs.awaitCounter(counter.ask(request))));
        for (byte[] record = log.read(); record != null; record = log.read()) {
            replay(engine, record);
        }
    }

    void replay(Engine engine, byte[] record) {
        engine.replay(record, logHead -> {
            acceptedRecords++;
            reached = logHead;
        });
        store.trim();
        link.poll();
    }

    /** Ends replay, and logs this incarnation's start. */
    void resume(Engine engine, Origin origin) throws IOException {
        byte[] seal = require(endReplay(engine, origin));
        environment.log().beginAppending();
        engine.begin(seal);
    }

    private VerifierLink.Outcome endReplay(Engine engine, Origin origin) {
        Origin.Signer owner = origin.owner();
        if (owner == null) {
            return instructions.resume();
        }
        link.flushAndAwait();
        byte[] signature = owner.sign(counterRequest, reached);
        engine.beginGeneration(origin.cluster());
        return instructions.genesis(signature);
    }

    long acceptedRecords() {
        return acceptedRecords;
    }

    /** The last record that the verifier has accepted, or else the checkpoint's. */
    LogHead reached() {
        return reached;
    }

    /** The lineage of the checkpoint that was loaded. */
    Lineage lineage() {
        return lineage;
    }

    /** The size of the checkpoint that was loaded, or 0. */
    long checkpointBytes() {
        return checkpointBytes;
    }

    /** Whether the pages were copied into a store that can freeze them. A new checkpoint then spares the next start that copy. */
    boolean wantsCheckpoint() {
        return pagesCopied && environment.pages().canFreeze();
    }

    private ShardState startEmpty(int shard, Origin origin) throws IOException {
        environment.pages().open();
        byte[] clusterFile = origin.log().firstClusterFile();
        require(instructions.start(origin.cluster().bytes(), clusterFile, store::storeSentinel));
        reached = LogHead.start(clusterFile);
        return new ShardState(shard, ClusterFile.parse(clusterFile));
    }

    private ShardState loadCheckpoint(int shard, Origin origin) throws IOException {
        Pages pages = environment.pages();
        Blocks blocks = pages.canFreeze() ? origin.checkpoint()::readFrozen : origin.checkpoint()::read;
        var image = new CheckpointImage(pages.canFreeze());
        blocks.read(image::add);
        image.finish();
        boolean thawed = image.frozen()
                .filter(frozen -> pages.freezable().thaw(frozen.name()))
                .isPresent();
        if (!thawed) {
            pages.open();
        }
        // Without its pages the table is empty, and the verifier refuses that.
        byte[] root = thawed ? image.root() : image.pageHashes().root();
        require(instructions.startFromCheckpoint(origin.cluster().bytes(), image.clusterFile(), image.seal(), root));
        // Cells that do not match are kept out of the index, which they could corrupt. The verifier then refuses the
        // checkpoint.
        if (image.matchesSeal()) {
            if (thawed) {
                instructions.table().restoreRoot(root);
                pages.freezable().list(store::adoptPage);
            } else {
                instructions.table().restore(image.pageHashes());
                restore(blocks, true);
                pagesCopied = true;
            }
            restore(blocks, false);
        }
        instructions.endCheckpoint();
        link.flushAndAwait();

        var seal = new CheckpointSeal(image.seal());
        var state = new ShardState(shard, ClusterFile.parse(image.clusterFile()));
        seal.restore(state);
        origin.log().skipThrough(seal.lineage().end().lsn());
        checkpointBytes = image.bytes();
        lineage = seal.lineage();
        reached = seal.logHead();
        return state;
    }

    /** Reads the checkpoint for its pages, or for its cells, which are placed among the pages and so come second. */
    private void restore(Blocks checkpoint, boolean pages) throws IOException {
        Snapshot target = new Snapshot() {
            @Override
            public void page(int pageNumber, byte[] bytes, int at, int length) {
                store.restorePage(pageNumber, bytes, at, length);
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

    private static byte[] require(VerifierLink.Outcome outcome) {
        if (!outcome.done()) {
            throw ShardUnavailableException.refused(new String(outcome.bytes(), UTF_8));
        }
        return outcome.bytes();
    }
}
