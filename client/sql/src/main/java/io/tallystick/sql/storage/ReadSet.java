package io.tallystick.sql.storage;

import io.tallystick.sql.value.SqlState;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A transaction's reads, as conditions for its commit: each key, and each range so that phantoms conflict. When these
 * would exceed what the store compares at once, it checks them and switches to one condition for each table.
 */
final class ReadSet {
    private static final int MAX_CONDITIONS = 5000;
    private static final int MAX_KEYS = 90_000;
    private static final int MAX_BYTES = 24 << 20;
    private static final int OVERHEAD_BYTES = 64;

    private final Storage storage;
    private final KeyLayout layout;
    private final Storage.Item header;
    private final Set<Integer> tables = new HashSet<>();
    private Storage.Batch conditions;
    private boolean byTable;
    private int count;
    private int keys;
    private long bytes;

    ReadSet(Storage storage, KeyLayout layout, Storage.Item header) {
        this.storage = storage;
        this.layout = layout;
        this.header = header;
        this.conditions = onSchema();
    }

    /** A new batch that runs only if the schema is as it was. */
    Storage.Batch onSchema() {
        Storage.Batch batch = storage.batch();
        batch.ifUnchanged(header);
        return batch;
    }

    Storage.Done run(Storage.Batch batch) {
        String reason = byTable
                ? "another transaction changed a table of which this one has read too much to compare by rows; try again, or for a query connect with scans=live"
                : "another transaction changed what this one has read; try again";
        return batch.run().orElseThrow(() -> SqlState.CONFLICT.failure(reason));
    }

    boolean isByTable() {
        return byTable;
    }

    /** To be called before a read is sent. */
    void willRead(int table) {
        if (byTable && !tables.contains(table)) {
            Storage.Batch read = onSchema();
            read.get(layout.stamp(table));
            conditions.ifUnchanged(run(read).reads().get(0));
        }
        tables.add(table);
    }

    void add(List<Storage.Item> items) {
        if (!byTable) {
            items.forEach(conditions::ifUnchanged);
            grew(items.size(), items);
        }
    }

    void add(KeyRange range, Storage.Chunk chunk) {
        if (!byTable) {
            bytes += OVERHEAD_BYTES + 3L * (range.from().length + range.to().length);
            conditions.ifUnchanged(chunk);
            grew(1, chunk.items());
        }
    }

    private void grew(int added, List<Storage.Item> items) {
        count += added;
        keys += items.size();
        for (Storage.Item item : items) {
            bytes += OVERHEAD_BYTES + 3L * item.key().length + item.valueLength();
        }
        if (count > MAX_CONDITIONS || keys > MAX_KEYS || bytes > MAX_BYTES) {
            goByTable();
        }
    }

    private void goByTable() {
        // After an outage this may be the second try, which adds to the reads of the first.
        tables.forEach(table -> conditions.get(layout.stamp(table)));
        List<Storage.Item> stamps = run(conditions).reads();
        conditions = onSchema();
        stamps.forEach(conditions::ifUnchanged);
        byTable = true;
    }

    /** The batch of conditions. It switches to one for each table if these writes would not fit otherwise. */
    Storage.Batch leavingRoom(int writes, long writeBytes) {
        if (!byTable
                && writes > 0
                && (count + writes > SqlTransaction.MAX_WRITES
                        || bytes + writeBytes > SqlTransaction.MAX_WRITE_BYTES)) {
            goByTable();
        }
        return conditions;
    }
}
