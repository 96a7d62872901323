package io.tallystick.enclave.verifier;

import static io.tallystick.protocol.IntegrityException.check;

import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.crypto.CmacLanes;
import io.tallystick.protocol.crypto.Keys;
import java.security.SecureRandom;

/**
 * Deferred checking of cells. Storing a cell adds its PRF to an epoch's write sum, and loading it adds the same to that
 * epoch's read sum. Stamps never repeat, so the sums agree only if each load showed exactly what one store had left.
 *
 * <p>A stamp is a tick of one clock, and an epoch is a run of ticks, so a stamp also names its epoch. The PRF is
 * the {@link CmacLanes CMAC} of {@code cell | zeros up to a block | 0:i64 | stamp:i64}. A cell's header gives its length, so the encoding
 * is unambiguous. The stamp comes last so that a cell loaded and stored unchanged is absorbed only once.
 */
final class EpochSums {
    /** A multiset hash. It adds modulo 2^128, because under XOR a cell shown twice would cancel itself. */
    private static final class Sum {
        long high;
        long low;
        long count;

        void add(long tagHigh, long tagLow) {
            long sum = low + tagLow;
            long carry = ((low & tagLow) | ((low | tagLow) & ~sum)) >>> 63;
            high += tagHigh + carry;
            low = sum;
            count++;
        }

        boolean matches(Sum other) {
            return ((high ^ other.high) | (low ^ other.low) | (count ^ other.count)) == 0;
        }
    }

    private static final long NO_STAMP = 0;

    private final Buffer memory;
    private final CmacLanes cmac;

    // Cells waiting for the lanes to fill. Each was read, written, or both.
    private final int[] cells = new int[CmacLanes.LANES];
    private final int[] lengths = new int[CmacLanes.LANES];
    private final long[] readStamps = new long[CmacLanes.LANES];
    private final long[] writeStamps = new long[CmacLanes.LANES];
    private int waiting;

    private Sum olderReads = new Sum();
    private Sum olderWrites = new Sum();
    private Sum newestReads = new Sum();
    private Sum newestWrites = new Sum();

    private long clock;
    private long firstOpenStamp = 1;
    private long firstNewestStamp = 1;
    private long newestEpoch = 1;
    private long closedEpoch;

    /** Cells are offsets into {@code memory}, which must not be cleared before {@link #settle}. */
    EpochSums(Buffer memory, SecureRandom random) {
        this.memory = memory;
        this.cmac = new CmacLanes(Keys.random(random, CmacLanes.KEY_BYTES));
    }

    long newestEpoch() {
        return newestEpoch;
    }

    long lastStamp() {
        return clock;
    }

    long closedEpoch() {
        return closedEpoch;
    }

    void read(int cell, long stamp) {
        // Stops a cell from being shown before it is written, which a later write could then pay for.
        check(stamp <= clock, Violation.BAD_STAMP);
        // Stops a read from going to a sum that has been compared already.
        check(stamp >= firstOpenStamp, Violation.BAD_STAMP);
        enqueue(cell, stamp);
    }

    void write(int cell) {
        if (waiting == 0 || cells[waiting - 1] != cell || writeStamps[waiting - 1] != NO_STAMP) {
            enqueue(cell, NO_STAMP);
        }
        writeStamps[waiting - 1] = ++clock;
    }

    void startEpoch() {
        // Stops an epoch's sums from being dropped without a comparison.
        check(closedEpoch == newestEpoch - 1, Violation.OUT_OF_TURN);
        settle();
        olderReads = newestReads;
        olderWrites = newestWrites;
        newestReads = new Sum();
        newestWrites = new Sum();
        firstNewestStamp = clock + 1;
        newestEpoch++;
    }

    void closeEpoch() {
        // Stops the newest epoch from being closed on the strength of the one before.
        check(closedEpoch == newestEpoch - 2, Violation.OUT_OF_TURN);
        settle();
        // Stops every lie about a deferred cell: changed, stale, repeated, invented or left out.
        check(olderReads.matches(olderWrites), Violation.EPOCH_UNBALANCED);
        firstOpenStamp = firstNewestStamp;
        closedEpoch++;
    }

    /** Adds the waiting cells to their sums. */
    void settle() {
        cmac.absorb(memory.array(), cells, lengths, waiting);
        for (int lane = 0; lane < waiting; lane++) {
            if (readStamps[lane] != NO_STAMP) {
                cmac.finish(lane, 0, readStamps[lane]);
            }
            if (writeStamps[lane] != NO_STAMP) {
                cmac.finish(lane, 0, writeStamps[lane]);
            }
        }
        cmac.computeTags();
        int tag = 0;
        for (int lane = 0; lane < waiting; lane++) {
            if (readStamps[lane] != NO_STAMP) {
                (readStamps[lane] < firstNewestStamp ? olderReads : newestReads)
                        .add(cmac.tagHigh(tag), cmac.tagLow(tag));
                tag++;
            }
            if (writeStamps[lane] != NO_STAMP) {
                newestWrites.add(cmac.tagHigh(tag), cmac.tagLow(tag));
                tag++;
            }
        }
        waiting = 0;
    }

    private void enqueue(int cell, long readStamp) {
        if (waiting == CmacLanes.LANES) {
            settle();
        }
        cells[waiting] = cell;
        lengths[waiting] = Cell.length(memory.array(), cell);
        readStamps[waiting] = readStamp;
        writeStamps[waiting] = NO_STAMP;
        waiting++;
    }
}
