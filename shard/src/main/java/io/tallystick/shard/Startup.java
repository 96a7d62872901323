package io.tallystick.shard;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.protocol.Era;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.request.ShardState;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.protocol.verifier.RecordSeal;
import io.tallystick.shard.link.VerifierLink;
import io.tallystick.shard.store.CellStore;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Brings a new verifier from nothing to the end of the log, and logs its start. */
final class Startup {
    private final Environment environment;
    private final VerifierLink link;
    private final CellStore store;

    Startup(Environment environment, VerifierLink link, CellStore store) {
        this.environment = environment;
        this.link = link;
        this.store = store;
    }

    /**
     * Nothing in the log changes unless the verifier accepts it.
     *
     * @param owner signs the genesis challenge of a shard that is being created; null for one that exists
     */
    Engine run(int shard, @Nullable UnaryOperator<byte[]> owner) throws IOException {
        Log log = environment.log();
        byte[] clusterFile = log.firstClusterFile();
        int incarnation = Era.incarnation(environment.counter().promisedEra(shard)) + 1;
        byte[] request = require(link.call(Instruction.START, out -> {
            out.i32(incarnation).sized(clusterFile);
            store.storeSentinel();
        }));
        List<byte[]> promises = askCounter(request);
        byte[] challenge =
                require(link.call(Instruction.PROMISED, out -> VerifierLink.appendEndorsements(out, promises)));

        var state = new ShardState(shard, ClusterFile.parse(clusterFile));
        var engine = new Engine(link, store, state, log);
        for (byte[] record = log.read(); record != null; record = log.read()) {
            engine.replay(record);
            store.trim();
            link.poll();
        }
        byte[] seal = require(
                owner == null
                        ? link.call(Instruction.RESUME, out -> {})
                        : link.call(Instruction.GENESIS, out -> out.sized(owner.apply(challenge))));
        state.enter(RecordSeal.position(seal).era());
        log.beginAppending();
        engine.append(seal, new byte[0]);
        return engine;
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
