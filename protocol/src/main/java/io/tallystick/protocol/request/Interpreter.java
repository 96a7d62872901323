package io.tallystick.protocol.request;

import static io.tallystick.protocol.IntegrityException.check;

import io.tallystick.protocol.Limits;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.cell.Effect;
import io.tallystick.protocol.cell.Space;
import io.tallystick.protocol.cluster.ClientEntry;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.commit.CommitRequest;
import io.tallystick.protocol.commit.Voucher;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs requests one cell at a time. After {@link #begin}, and until {@link #isDone}, the caller finds the cell with the
 * greatest key at or before the wanted key, or strictly before it {@link #isInReverse in reverse}, and passes it to
 * {@link #step}. A step needs no other cell, so a request of any size runs in bounded memory and may pause between any
 * two steps.
 *
 * <p>A {@link CommitRequest} is run by {@link TwoPhaseCommit}, which has this class run one list of operations after another.
 */
public final class Interpreter {
    private final ShardState state;
    private final Buffer results;
    private final Request request = new Request();
    private final EntryDigest digest = new EntryDigest();
    /** In a range, the key that the walk has reached. In a delete, the deleted cell's next key. */
    private final Buffer carried = new Buffer();

    private final TwoPhaseCommit twoPhase;
    private final List<Voucher> facts = new ArrayList<>();

    /** Is told when the operations have run: the index of the compare that failed, or -1. Null if the request then ends. */
    private @Nullable IntConsumer then;

    private int space;
    private int carriedSpace;
    private long frameTime;

    /** The least time that the request's write may have. */
    private long earliestTime;

    // The version that the request gives to what it writes.
    private long era;
    private long sequence;

    /** Whether writes are only looked at, to learn if they would change anything. */
    private boolean preparing;

    private boolean changed;
    private boolean done = true;
    private boolean wrote;
    private boolean unlinking;
    private boolean inReverse;
    private boolean wantsCarried;
    private int resultAt;
    private int rangeKeys;
    private long rangeBytes;
    private long examinedBytes;

    /** Each request's result is appended to {@code results}. */
    public Interpreter(ShardState state, Buffer results) {
        this.state = state;
        this.results = results;
        this.twoPhase = new TwoPhaseCommit(this, state, results, facts);
    }

    /** Runs the requests that follow at the time of their frame, which is 0 if it has none. */
    public void setTime(long time) {
        frameTime = time;
    }

    public long time() {
        return frameTime;
    }

    /**
     * Starts a request, whose bytes must not change until it is done.
     *
     * @param client an index into the cluster file's clients, or {@link Caller#HOST}; otherwise negative
     */
    public void begin(int client, byte[] bytes, int at, int length) {
        reset();
        if (CommitRequest.isOne(bytes, at, length) && state.semantics >= Semantics.BOUND) {
            twoPhase.begin(client, bytes, at, length);
            return;
        }
        ClusterFile cluster = state.cluster;
        Status refusal = client < 0 || client >= cluster.clients().size()
                ? Status.DENIED
                : request.open(bytes, at, length, cluster.clients().get(client), state);
        if (refusal != null) {
            end(refusal);
        } else if (state.parts.block(bytes, at, length)) {
            // Stops a transaction from being seen on one shard and not on another, or its compares from being undone.
            endDeclined(Decline.LOCKED);
        } else if (request.op() == Op.STATUS) {
            results.i64(state.keys).i32(cluster.version());
            end(Status.UNCHANGED);
        } else if (request.op() == Op.UPDATE_CLUSTER) {
            end(updateCluster());
        } else {
            startOperation();
        }
    }

    /** Gives a request that is not to be run its result. */
    public void decline(Decline reason) {
        reset();
        endDeclined(reason);
    }

    /** What the last request has to be vouched for, once it is final. */
    public List<Voucher> facts() {
        return facts;
    }

    /** Lets go of the last request's bytes and of the results, once both have been dealt with. */
    public void clear() {
        request.clear();
        results.clear();
    }

    private void reset() {
        resultAt = results.reserve(Status.HEADER_BYTES);
        done = false;
        wrote = false;
        examinedBytes = 0;
        space = Space.CLIENTS;
        preparing = false;
        changed = false;
        earliestTime = frameTime;
        era = state.era;
        sequence = state.sequence;
        if (!facts.isEmpty()) {
            facts.clear();
        }
    }

    // What a two-phase commit is made of.

    /** Checks a part as {@link #begin} would check a transaction. Returns why it is refused, or null. */
    @Nullable
    Status checkPart(byte[] bytes, int at, int length, ClientEntry client) {
        Status refusal = request.open(bytes, at, length, client, state);
        return refusal == null && request.op().stage == Op.Stage.ALONE ? Status.MALFORMED : refusal;
    }

    /** Runs a part that has been checked. With {@code onlyPrepare}, it runs the compares and gets, and writes nothing. */
    void runPart(byte[] bytes, int at, int length, boolean onlyPrepare, IntConsumer next) {
        request.over(bytes, at, length);
        preparing = onlyPrepare;
        run(Space.CLIENTS, next);
    }

    void runWrites(PreparedPart part, Runnable next) {
        if (request.over(part.bytes, part.at, part.length()).skipToWrites()) {
            run(Space.CLIENTS, noCompare -> next.run());
        } else {
            next.run();
        }
    }

    /** Runs operations on the decisions. {@code next} is given what they read, which is no part of the request's result. */
    void runOnDecisions(byte[] operations, Consumer<Reader> next) {
        int readAt = results.size();
        request.over(operations, 0, operations.length);
        preparing = false;
        run(Space.DECISIONS, noCompare -> {
            var read = new Reader(Arrays.copyOfRange(results.array(), readAt, results.size()));
            results.truncate(readAt);
            next.accept(read);
        });
    }

    private void run(int inSpace, IntConsumer next) {
        space = inSpace;
        then = next;
        startOperation();
    }

    /** Whether the part that has run changed anything, or would have. */
    boolean changed() {
        return changed;
    }

    /** Has the request logged, whatever it goes on to do. Nothing can make it fail afterwards. */
    void markWritten() {
        wrote = true;
    }

    Position version() {
        return new Position(era, sequence);
    }

    void setVersion(Position version) {
        era = version.era();
        sequence = version.lsn();
    }

    /** The time that the request has if it writes. */
    long writeTime() {
        return Math.max(earliestTime, state.clock + 1);
    }

    void writeNoEarlierThan(long time) {
        earliestTime = Math.max(earliestTime, time);
    }

    // The steps.

    public boolean isDone() {
        return done;
    }

    /** Whether the request changed anything, and so must be logged. */
    public boolean wrote() {
        return wrote;
    }

    /** The size of the cells that the request has taken steps on. */
    public long examinedBytes() {
        return examinedBytes;
    }

    /** Where the request's result starts in the buffer of results. */
    public int resultAt() {
        return resultAt;
    }

    /** Whether the next step belongs to a walk over a range, which changes no cell. */
    public boolean isInRange() {
        return request.op().target == Op.Target.RANGE;
    }

    /** Whether the walk goes from the range's end to its start. An empty wanted key then comes after every key. */
    public boolean isInReverse() {
        return inReverse;
    }

    /** Whether the wanted key is probably not there, so that the step is likely to need the cell before it. */
    public boolean expectsAbsence() {
        return unlinking || request.op() == Op.INSERT || request.op() == Op.IF_ABSENT;
    }

    /** The {@link Space} of the wanted key. */
    public int space() {
        return space;
    }

    public byte[] wantedBytes() {
        return wantsCarried ? carried.array() : request.bytes;
    }

    public int wantedAt() {
        return wantsCarried ? 0 : request.keyAt;
    }

    public int wantedLength() {
        return wantsCarried ? carried.size() : request.keyLength;
    }

    /** Whether this is the cell that the next step needs. */
    public boolean isProvedBy(byte[] bytes, int cell) {
        return isProvedBy(bytes, cell, Cell.compareKey(bytes, cell, space, wantedBytes(), wantedAt(), wantedLength()));
    }

    private boolean isProvedBy(byte[] bytes, int cell, int keyOrder) {
        if (inReverse) {
            return isLastBeforeWanted(bytes, cell, keyOrder);
        }
        if (keyOrder >= 0) {
            return keyOrder == 0 && !unlinking;
        }
        int nextOrder = Cell.compareNext(bytes, cell, space, wantedBytes(), wantedAt(), wantedLength());
        return unlinking ? nextOrder == 0 : nextOrder > 0;
    }

    private boolean isLastBeforeWanted(byte[] bytes, int cell, int keyOrder) {
        if (carried.size() == 0) {
            return Cell.space(bytes, cell) == space && isLastOfItsSpace(bytes, cell);
        }
        // The key's order stops a false cell from leading the walk up, out of its range and its client's grant.
        return keyOrder < 0 && Cell.compareNext(bytes, cell, space, carried.array(), 0, carried.size()) >= 0;
    }

    private boolean isLastOfItsSpace(byte[] bytes, int cell) {
        return Cell.nextLength(bytes, cell) == 0 || Cell.nextSpace(bytes, cell) != space;
    }

    /** Takes one step of the request on a cell. Any cells that take its place are appended to {@code made}. */
    public Effect step(byte[] bytes, int cell, Buffer made) {
        int keyOrder = Cell.compareKey(bytes, cell, space, wantedBytes(), wantedAt(), wantedLength());
        // Stops the host from hiding a key or skipping part of a range by showing some other, genuine cell.
        check(isProvedBy(bytes, cell, keyOrder), Violation.CELL_DOES_NOT_PROVE);
        examinedBytes += Cell.length(bytes, cell);
        if (examinedBytes > Limits.EXAMINED_BYTES && !wrote) {
            digest.finish();
            return refuseAsTooLarge();
        }
        boolean found = keyOrder == 0;
        switch (request.op()) {
            case GET:
                return get(bytes, cell, found);
            case PUT:
            case INSERT:
            case REPLACE:
                return write(bytes, cell, found, made);
            case SET_FIELD:
                return found ? setField(bytes, cell, made) : nextOperation(Effect.KEPT);
            case DELETE:
                return preparing ? foresee(found) : delete(bytes, cell, found, made);
            case SCAN:
            case COUNT:
            case IF_RANGE:
            case IF_RANGE_ENTRIES:
                return walk(bytes, cell, found);
            case REVERSE_SCAN:
                return walkBack(bytes, cell);
            default:
                return conclude(holds(bytes, cell, found));
        }
    }

    private Effect get(byte[] bytes, int cell, boolean found) {
        if (found) {
            appendVersionAndValue(results.u8(Item.FOUND), bytes, cell);
        } else {
            results.u8(Item.ABSENT);
        }
        return results.size() - resultAt > Limits.TRANSACTION_BYTES ? refuseAsTooLarge() : nextOperation(Effect.KEPT);
    }

    private Effect refuseAsTooLarge() {
        results.truncate(resultAt + Status.HEADER_BYTES);
        end(Status.TOO_LARGE);
        return Effect.KEPT;
    }

    private Effect write(byte[] bytes, int cell, boolean found, Buffer made) {
        if (request.op() == (found ? Op.INSERT : Op.REPLACE)) {
            return nextOperation(Effect.KEPT);
        }
        if (!found) {
            appendRelinked(made, bytes, cell, space, request.bytes, request.keyAt, request.keyLength);
            count(1);
        }
        beginWritten(made, bytes, cell, request.argumentLength)
                .raw(request.bytes, request.argumentAt, request.argumentLength);
        return nextOperation(found ? Effect.REPLACED : Effect.SPLIT);
    }

    private Effect setField(byte[] bytes, int cell, Buffer made) {
        int from = Cell.valueAt(bytes, cell);
        int to = from + Cell.valueLength(bytes, cell);
        int oldStart = Field.find(bytes, from, to, request.bytes, request.argumentAt);
        if (oldStart == Field.NONE) {
            return nextOperation(Effect.KEPT);
        }
        int oldEnd = oldStart == to ? to : Field.end(bytes, oldStart, to);
        int length = oldStart - from + request.argumentLength + to - oldEnd;
        if (length > Limits.VALUE_BYTES) {
            return refuseAsTooLarge();
        }
        beginWritten(made, bytes, cell, length)
                .raw(bytes, from, oldStart - from)
                .raw(request.bytes, request.argumentAt, request.argumentLength)
                .raw(bytes, oldEnd, to - oldEnd);
        return nextOperation(Effect.REPLACED);
    }

    /** Appends all but the value of the cell that the operation writes, which takes the next key of {@code cell}. */
    private Buffer beginWritten(Buffer made, byte[] bytes, int cell, int valueLength) {
        int nextLength = Cell.nextLength(bytes, cell);
        wrote = true;
        changed = true;
        return Cell.appendHeader(
                        made,
                        Cell.flags(space, Cell.nextSpace(bytes, cell)),
                        request.keyLength,
                        nextLength,
                        valueLength)
                .i64(era)
                .i64(sequence)
                .raw(request.bytes, request.keyAt, request.keyLength)
                .raw(bytes, Cell.nextAt(bytes, cell), nextLength);
    }

    /** A delete takes two steps: it removes the key's cell, then points that cell's predecessor past it. */
    private Effect delete(byte[] bytes, int cell, boolean found, Buffer made) {
        if (unlinking) {
            appendRelinked(made, bytes, cell, carriedSpace, carried.array(), 0, carried.size());
            unlinking = false;
            return nextOperation(Effect.REPLACED);
        }
        if (!found) {
            return nextOperation(Effect.KEPT);
        }
        carryNext(bytes, cell);
        carriedSpace = Cell.nextSpace(bytes, cell);
        unlinking = true;
        wrote = true;
        changed = true;
        count(-1);
        return Effect.REMOVED;
    }

    private void count(int added) {
        if (space == Space.CLIENTS) {
            state.keys += added;
        } else {
            state.decisions += added;
        }
    }

    /** Passes over a write of a part that is being prepared. Once one would change something, the rest need no look. */
    private Effect foresee(boolean changes) {
        changed = changes;
        return changes ? endOperations(-1, Effect.KEPT) : nextOperation(Effect.KEPT);
    }

    private boolean holds(byte[] bytes, int cell, boolean found) {
        switch (request.op()) {
            case IF_ABSENT:
                return !found;
            case IF_VALUE:
                return found
                        && request.argumentEquals(0, bytes, Cell.valueAt(bytes, cell), Cell.valueLength(bytes, cell));
            case IF_VERSION:
                return found && request.argumentEquals(0, bytes, cell + Cell.VERSION_OFFSET, Cell.VERSION_BYTES);
            case IF_ENTRY:
                digestEntry(bytes, cell);
                return isDigestAt(0) && found;
            default:
                return found;
        }
    }

    private void digestVersion(byte[] bytes, int cell) {
        digest.addVersion(bytes, Cell.keyAt(cell), Cell.keyLength(bytes, cell), bytes, cell + Cell.VERSION_OFFSET);
    }

    private void digestEntry(byte[] bytes, int cell) {
        digestVersion(bytes, cell);
        // Stops a write that was made from a false value, shown under the true version, from outliving a crash.
        digest.addValue(bytes, Cell.valueAt(bytes, cell), Cell.valueLength(bytes, cell));
    }

    /** Ends the digest, and says whether the argument has it at this offset. */
    private boolean isDigestAt(int offset) {
        byte[] hash = digest.finish();
        return request.argumentEquals(offset, hash, 0, hash.length);
    }

    /** One cell of a range. The first may lie before the range; each later one is named by the one before. */
    private Effect walk(byte[] bytes, int cell, boolean found) {
        // Stops a false next key from leading the walk back, out of its range and so out of its client's grant.
        check(
                Cell.compareNext(bytes, cell, space, wantedBytes(), wantedAt(), wantedLength()) > 0,
                Violation.CELL_DOES_NOT_PROVE);
        int keyLength = Cell.keyLength(bytes, cell);
        if (found && keyLength > 0 && isBeforeEnd(bytes, Cell.keyAt(cell), keyLength) && !isRangeFull()) {
            include(bytes, cell);
        }
        carryNext(bytes, cell);
        // The next key is revealed only if it is inside the range, and so inside the client's grant.
        boolean more = !isLastOfItsSpace(bytes, cell) && isBeforeEnd(carried.array(), 0, carried.size());
        if (more && !isRangeFull()) {
            wantsCarried = true;
            return Effect.KEPT;
        }
        return endRange(more);
    }

    /** One cell of a range, from its end. The walk stops at a cell that lies before the range, or that it has no room for. */
    private Effect walkBack(byte[] bytes, int cell) {
        carried.clear().raw(bytes, Cell.keyAt(cell), Cell.keyLength(bytes, cell));
        // The cell is revealed only if it is inside the range, and so inside the client's grant.
        boolean inside = carried.size() > 0
                && Cell.compareKey(bytes, cell, space, request.bytes, request.keyAt, request.keyLength) >= 0;
        if (inside && !isRangeFull()) {
            include(bytes, cell);
            return Effect.KEPT;
        }
        return endRange(inside);
    }

    /** Adds a cell of the range to the count, and to the rows or the digest. */
    private void include(byte[] bytes, int cell) {
        rangeKeys++;
        rangeBytes += Cell.length(bytes, cell);
        if (request.op() == Op.SCAN || inReverse) {
            int keyLength = Cell.keyLength(bytes, cell);
            results.u8(Item.ROW).u16(keyLength).raw(bytes, Cell.keyAt(cell), keyLength);
            appendVersionAndValue(results, bytes, cell);
        } else if (request.op() == Op.IF_RANGE) {
            digestVersion(bytes, cell);
        } else if (request.op() == Op.IF_RANGE_ENTRIES) {
            digestEntry(bytes, cell);
        }
    }

    /** If the range holds {@code more}, the carried key is the first that the walk did not include. */
    private Effect endRange(boolean more) {
        if (request.op().comparesRange()) {
            return conclude(isDigestAt(Integer.BYTES) && !more);
        }
        results.u8(more ? Item.PARTIAL : Item.COMPLETE).i32(rangeKeys);
        if (more) {
            results.u16(carried.size()).raw(carried.array(), 0, carried.size());
        }
        return nextOperation(Effect.KEPT);
    }

    private boolean isBeforeEnd(byte[] key, int at, int length) {
        return request.endLength == 0
                || Bytes.compare(key, at, length, request.bytes, request.endAt, request.endLength) < 0;
    }

    private boolean isRangeFull() {
        switch (request.op()) {
            case SCAN:
            case REVERSE_SCAN:
                return rangeKeys > 0 && (rangeKeys >= request.number() || rangeBytes >= Limits.SCAN_BYTES);
            case COUNT:
                return rangeBytes >= Limits.COUNT_BYTES;
            default:
                return rangeKeys > request.number();
        }
    }

    private Status updateCluster() {
        ClusterFile offered;
        try {
            offered = ClusterFile.parse(
                    Arrays.copyOfRange(request.bytes, request.argumentAt, request.argumentAt + request.argumentLength));
        } catch (MalformedException e) {
            return Status.BAD_CLUSTER_FILE;
        }
        if (offered.text().equals(state.cluster.text())) {
            return Status.UNCHANGED;
        }
        // Stops a file from another owner or cluster, and an old one that would undo a revocation.
        if (!offered.topology().text().equals(state.cluster.topology().text())
                || offered.version() <= state.cluster.version()) {
            return Status.BAD_CLUSTER_FILE;
        }
        state.cluster = offered;
        wrote = true;
        return Status.WRITTEN;
    }

    private Effect conclude(boolean compareHolds) {
        return compareHolds ? nextOperation(Effect.KEPT) : endOperations(request.index, Effect.KEPT);
    }

    private Effect nextOperation(Effect effect) {
        if (!request.next()) {
            return endOperations(-1, effect);
        }
        startOperation();
        return effect;
    }

    private Effect endOperations(int failedCompare, Effect effect) {
        if (then != null) {
            then.accept(failedCompare);
        } else if (failedCompare >= 0) {
            endAtCompare(failedCompare);
        } else {
            end();
        }
        return effect;
    }

    private void startOperation() {
        inReverse = request.op() == Op.REVERSE_SCAN;
        wantsCarried = inReverse;
        if (inReverse) {
            carried.clear().raw(request.bytes, request.endAt, request.endLength);
        }
        rangeKeys = 0;
        rangeBytes = 0;
        if (preparing && request.op() == Op.PUT) {
            foresee(true);
        }
    }

    void endAtCompare(int index) {
        results.i32(index);
        end(Status.COMPARE_FAILED);
    }

    void endDeclined(Decline reason) {
        results.truncate(resultAt + Status.HEADER_BYTES);
        results.u8(reason.code());
        end(Status.DECLINED);
    }

    void end() {
        end(wrote ? Status.WRITTEN : Status.UNCHANGED);
    }

    void end(Status status) {
        if (wrote) {
            results.i64(era).i64(sequence);
            state.sequence++;
            state.clock = state.semantics >= Semantics.BOUND ? writeTime() : 0;
        }
        if (then != null) {
            then = null;
        }
        results.array()[resultAt] = (byte) status.code;
        Bytes.putI32(results.array(), resultAt + 1, results.size() - resultAt - Status.HEADER_BYTES);
        done = true;
    }

    private void carryNext(byte[] bytes, int cell) {
        carried.clear().raw(bytes, Cell.nextAt(bytes, cell), Cell.nextLength(bytes, cell));
    }

    private static void appendVersionAndValue(Buffer out, byte[] bytes, int cell) {
        int length = Cell.valueLength(bytes, cell);
        out.raw(bytes, cell + Cell.VERSION_OFFSET, Cell.VERSION_BYTES)
                .i32(length)
                .raw(bytes, Cell.valueAt(bytes, cell), length);
    }

    /** Appends a copy of a cell with another next key. Its version stays, since its key was not written. */
    private static void appendRelinked(
            Buffer out, byte[] bytes, int cell, int nextSpace, byte[] next, int nextAt, int nextLength) {
        int keyLength = Cell.keyLength(bytes, cell);
        int valueLength = Cell.valueLength(bytes, cell);
        Cell.appendHeader(out, Cell.flags(Cell.space(bytes, cell), nextSpace), keyLength, nextLength, valueLength)
                .raw(bytes, cell + Cell.VERSION_OFFSET, Cell.VERSION_BYTES + keyLength)
                .raw(next, nextAt, nextLength)
                .raw(bytes, Cell.valueAt(bytes, cell), valueLength);
    }
}
