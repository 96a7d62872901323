package io.tallystick.protocol;

/** The sizes that every party enforces. A later release may raise one, but never lower it. */
public final class Limits {
    public static final int KEY_BYTES = 4 << 10;
    /** One byte longer than a key, so that a range can start just after any key. */
    public static final int BOUND_BYTES = KEY_BYTES + 1;

    public static final int VALUE_BYTES = 1 << 20;

    /** A value with what the client adds to encrypt it. */
    public static final int STORED_VALUE_BYTES = VALUE_BYTES + 64;

    /** The key of a past cell, in which each byte of a client's key may take two. */
    public static final int CELL_KEY_BYTES = 2 * KEY_BYTES + 16;

    /** The value of a past cell: a stored value, its version, and who replaced it. */
    public static final int CELL_VALUE_BYTES = STORED_VALUE_BYTES + 128;

    /** Bounds a transaction as encoded and, separately, the values that it reads. */
    public static final int TRANSACTION_BYTES = 16 << 20;

    public static final int TRANSACTION_OPERATIONS = 10_000;
    /** A transaction, in which each compare of a version may have become one of an entry, which is longer. */
    public static final int REQUEST_BYTES = TRANSACTION_BYTES + 16 * TRANSACTION_OPERATIONS;
    /** A request that holds a part of a transaction, with the plan and the votes of as many shards as there can be. */
    public static final int COMMIT_REQUEST_BYTES = REQUEST_BYTES + (192 << 10);

    /** The parts that one client may have prepared on one shard. */
    public static final int CLIENT_PARTS = 1024;

    /** The keys and ranges that those parts lock. */
    public static final int CLIENT_LOCKS = 2 * TRANSACTION_OPERATIONS;

    public static final int CLIENT_PREPARED_BYTES = 17 << 20;

    /** The parts of all clients on one shard. */
    public static final int SHARD_PARTS = 4 * CLIENT_PARTS;

    public static final int SHARD_LOCKS = 5 * TRANSACTION_OPERATIONS;
    public static final int SHARD_PREPARED_BYTES = 24 << 20;

    /** The prefixes that a cluster file may keep. */
    public static final int KEPT_PREFIXES = 256;

    /** The snapshots that one client may have open on one shard. */
    public static final int CLIENT_SNAPSHOTS = 64;

    public static final int SHARD_SNAPSHOTS = 4 * CLIENT_SNAPSHOTS;

    /** A snapshot ends once the past cells that it needs on one shard take more than this. */
    public static final int RETAINED_BYTES = 256 << 20;

    /** The keys in all the ranges that one transaction compares. */
    public static final int COMPARED_KEYS = 100_000;

    /** The cells that a transaction's compares and reads pass over, and the old values of its kept keys. This bounds how long they hold up the shard. */
    public static final int EXAMINED_BYTES = 64 << 20;

    /** A scan request ends, tagged partial, once its rows take this much. */
    public static final int SCAN_BYTES = 256 << 10;
    /** A count request ends, tagged partial, once it has passed over cells of this size in all. */
    public static final int COUNT_BYTES = 1 << 20;

    /** The requests in one frame, unless it holds only one. */
    public static final int SHARED_FRAME_BYTES = 64 << 10;
    /** Once a reply is this long, no further result may be added to it. */
    public static final int FULL_REPLY_BYTES = 256 << 10;
    /** Any message on a connection: a full reply, then the largest result, and their headers. */
    public static final int MESSAGE_BYTES = TRANSACTION_BYTES + 2 * FULL_REPLY_BYTES;

    public static final int CLUSTER_FILE_BYTES = 1 << 20;
    public static final int SHARDS = 1024;

    private Limits() {}
}
