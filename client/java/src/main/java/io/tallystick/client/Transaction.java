package io.tallystick.client;

import io.tallystick.client.secrecy.ClientEncryption;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.request.EntryDigest;
import io.tallystick.protocol.request.Op;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares and operations that one shard runs as a single atomic step. If every compare holds, the operations run in
 * the order given; otherwise nothing changes. Compares see the state before any operation.
 *
 * <p>If the store has several shards, all the keys must be on one shard. Keys that contain the same {@code {tag}}, such
 * as {@code {alice}:savings} and {@code {alice}:current}, are always on one shard.
 *
 * <p>A transaction copies its arguments. It is not thread-safe, but may be committed more than once.
 */
public final class Transaction {
    /**
     * A get. The shard runs all reads before any write, so a get that follows a write of its key is answered here.
     *
     * @param ownValue what this transaction wrote last, if {@code own}; null if it deleted the key
     */
    record Read(byte[] key, boolean own, byte @Nullable [] ownValue) {}

    /** An operation, with the caller's own key and value. */
    record Step(Op op, byte[]... operands) {}

    private final List<Step> compares = new ArrayList<>();
    private final List<Step> reads = new ArrayList<>();
    private final List<Step> writes = new ArrayList<>();
    private final List<Read> gets = new ArrayList<>();
    private final Map<ByteBuffer, byte @Nullable []> written = new HashMap<>();
    private final List<Range> ranges = new ArrayList<>();
    private int size;
    private int operations;
    private int comparedKeys;

    public Transaction() {}

    public Transaction ifAbsent(byte[] key) {
        return add(compares, Op.IF_ABSENT, key);
    }

    public Transaction ifPresent(byte[] key) {
        return add(compares, Op.IF_PRESENT, key);
    }

    /**
     * Holds if the key has this value. With a data key, the commit first reads the key and waits until that read is
     * final, in either mode, so a write made without waiting may overtake the commit. {@link #ifVersion} has neither
     * cost.
     */
    public Transaction ifValue(byte[] key, byte[] value) {
        return add(compares, Op.IF_VALUE, key, Operands.value(value));
    }

    /**
     * Holds if the key has this version. If the version came from a provisional read of the key, the key must also have
     * the value that was read, so that a write computed from a false value can never become final.
     */
    public Transaction ifVersion(byte[] key, Version version) {
        return version.digestFor(key)
                .map(digest -> add(compares, Op.IF_ENTRY, key, digest))
                .orElseGet(() -> add(compares, Op.IF_VERSION, key, version.bytes()));
    }

    /**
     * Holds if the part of the range that the scan covered still has the same keys at the same versions. After a
     * provisional scan it must also have the same values. If the store has several shards, the range must lie within a
     * prefix that contains a {@code {tag}}.
     */
    public Transaction ifUnchanged(Scan scan) {
        int count = scan.entries().size();
        if (count > Limits.COMPARED_KEYS - comparedKeys) {
            throw new LimitExceededException("a transaction may compare ranges of at most " + Limits.COMPARED_KEYS
                    + " keys in all; compare less, or split the transaction");
        }
        var digest = new EntryDigest();
        scan.entriesInKeyOrder().forEach(entry -> entry.addTo(digest));
        boolean withValues = scan.entries().stream().anyMatch(entry -> entry.provisional() != null);
        Range range = scan.covered();
        byte[] argument = new Buffer().i32(count).raw(digest.finish()).toArray();
        Op op = withValues ? Op.IF_RANGE_ENTRIES : Op.IF_RANGE;
        append(compares, new Step(op, range.lower(), range.upper(), argument));
        comparedKeys += count;
        ranges.add(range);
        return this;
    }

    /** Reads a key, seeing this transaction's earlier writes. See {@link Outcome#reads}. */
    public Transaction get(byte[] key) {
        ByteBuffer name = ByteBuffer.wrap(key.clone());
        boolean own = written.containsKey(name);
        if (own) {
            count(0);
        } else {
            add(reads, Op.GET, key);
        }
        gets.add(new Read(key.clone(), own, written.get(name)));
        return this;
    }

    public Transaction put(byte[] key, byte[] value) {
        add(writes, Op.PUT, key, Operands.value(value));
        written.put(ByteBuffer.wrap(key.clone()), writes.get(writes.size() - 1).operands[1]);
        return this;
    }

    /** Deletes the key if it is present. */
    public Transaction delete(byte[] key) {
        add(writes, Op.DELETE, key);
        written.put(ByteBuffer.wrap(key.clone()), null);
        return this;
    }

    private Transaction add(List<Step> section, Op op, byte[]... operands) {
        Operands.key(operands[0]);
        append(section, new Step(op, Stream.of(operands).map(byte[]::clone).toArray(byte[][]::new)));
        return this;
    }

    private void append(List<Step> section, Step step) {
        int bytes = step.op.framingBytes()
                + Stream.of(step.operands).mapToInt(operand -> operand.length).sum();
        // The limit is the same in both modes, so a compare of an entry counts as one of a version.
        count(step.op == Op.IF_ENTRY ? bytes - Sha256.BYTES + Cell.VERSION_BYTES : bytes);
        section.add(step);
    }

    private void count(int bytes) {
        if (operations == Limits.TRANSACTION_OPERATIONS) {
            throw new LimitExceededException("a transaction may have at most " + Limits.TRANSACTION_OPERATIONS
                    + " compares and operations; split it");
        }
        requireFits(size + bytes, Limits.TRANSACTION_BYTES);
        size += bytes;
        operations++;
    }

    private static void requireFits(int bytes, int limit) {
        if (bytes > limit) {
            throw new LimitExceededException("a transaction may take at most 16 MiB; split it");
        }
    }

    /** A copy that can be sent later, even if the caller goes on changing this transaction. */
    Transaction copy() {
        var copy = new Transaction();
        copy.compares.addAll(compares);
        copy.reads.addAll(reads);
        copy.writes.addAll(writes);
        copy.gets.addAll(gets);
        copy.ranges.addAll(ranges);
        copy.size = size;
        return copy;
    }

    List<Step> compares() {
        return compares;
    }

    boolean comparesValues() {
        return compares.stream().anyMatch(step -> step.op == Op.IF_VALUE);
    }

    /** Sends the transaction with {@code guards}, which are its compares or their encrypted equivalents. */
    CompletableFuture<Result<Outcome>> send(Router router, EntryReader entries, List<Step> guards) {
        ClientEncryption encryption = entries.encryption();
        int shard = shard(router.topology(), encryption);
        var out = new Buffer(size);
        for (List<Step> section : List.of(guards, reads, writes)) {
            for (Step step : section) {
                Op op = step.op;
                op.write(out, op.comparesRange() ? step.operands : Operands.stored(encryption, op, step.operands));
            }
        }
        requireFits(out.size(), Limits.REQUEST_BYTES);
        return router.send(shard, out.toArray(), mayWrite(), Decoders.transaction(List.copyOf(gets), entries));
    }

    boolean mayWrite() {
        return !writes.isEmpty();
    }

    int shard(Topology topology, ClientEncryption encryption) {
        var shards = new TreeSet<Integer>();
        for (List<Step> section : List.of(compares, reads, writes)) {
            for (Step step : section) {
                if (!step.op.comparesRange()) {
                    byte[] key = encryption.storedKey(step.operands[0]);
                    shards.add(topology.shardOf(key, 0, key.length));
                }
            }
        }
        ranges.forEach(range -> shards.addAll(range.shards(topology)));
        if (shards.isEmpty()) {
            throw new IllegalArgumentException("the transaction is empty");
        }
        if (shards.size() > 1) {
            throw new IllegalArgumentException("a transaction runs on one shard, and this one spans shards " + shards
                    + "; give its keys and ranges the same tag in braces, as in {alice}:savings and {alice}:current");
        }
        return shards.first();
    }
}
