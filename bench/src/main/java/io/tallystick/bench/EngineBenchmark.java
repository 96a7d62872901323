package io.tallystick.bench;

import static java.util.Objects.requireNonNull;

import io.tallystick.protocol.cell.Cell;
import io.tallystick.shard.store.CellStore;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** YCSB A on the engine in process, with and without verification. {@link EngineRatio} runs it. */
@State(Scope.Thread)
@Warmup(iterations = 7, time = 5)
@Measurement(iterations = 2, time = 5)
public class EngineBenchmark {
    /** Three times the records, so that going round the same requests again makes no key warmer than Zipf does. */
    private static final int OPERATIONS_PER_RECORD = 3;

    @Param("true")
    public boolean verified;

    /** How many cells the unverified engine may defer. The verified one finds its own number from the delay. */
    @Param("1000000")
    public int unverifiedCells;

    @Param("ZIPF")
    public Skew skew = Skew.ZIPF;

    @Param("10000000")
    public int records;

    @Param("1000")
    public int verifyWithinMs;

    private @Nullable BenchEngine engine;
    private List<byte[]> frames = List.of();
    private int next;

    /** What each iteration reports besides its throughput. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class Observed {
        public long worstDelayNanos;
        public long deferredCells;
    }

    @Setup
    public void load() {
        frames = Workload.ycsbA(skew, records, Math.max(records * OPERATIONS_PER_RECORD, Workload.FRAME_REQUESTS));
        engine = verified
                ? new VerifiedEngine(Duration.ofMillis(verifyWithinMs))
                : new UnverifiedEngine(unverifiedCells * CellStore.weightOf(Cell.HEADER_BYTES + 3 * Long.BYTES));
        Workload.load(records).forEach(engine::submit);
        requireAllRecords();
    }

    @Setup(Level.Iteration)
    public void forgetDelays() {
        requireNonNull(engine).takeWorstDelayNanos();
    }

    @Benchmark
    @OperationsPerInvocation(Workload.FRAME_REQUESTS)
    public void ycsbA(Observed observed) {
        BenchEngine running = requireNonNull(engine);
        running.submit(frames.get(next));
        next = (next + 1) % frames.size();
        observed.worstDelayNanos = Math.max(observed.worstDelayNanos, running.takeWorstDelayNanos());
        observed.deferredCells = running.deferredCells();
    }

    @TearDown
    public void close() {
        requireAllRecords();
        requireNonNull(engine).release();
    }

    private void requireAllRecords() {
        long keys = requireNonNull(engine).settle();
        if (keys != records) {
            throw new IllegalStateException("the engine has " + keys + " keys, not " + records);
        }
    }
}
