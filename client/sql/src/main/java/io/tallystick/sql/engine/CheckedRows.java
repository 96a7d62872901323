package io.tallystick.sql.engine;

import io.tallystick.sql.storage.SqlTransaction;
import io.tallystick.sql.value.Cursor;
import io.tallystick.sql.value.Row;
import java.util.ArrayList;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A query's rows outside any transaction. They are read a block ahead, and a block is handed over only once there is
 * known to be an instant at which it, and all before it, were true together.
 */
final class CheckedRows implements Supplier<@Nullable Cursor> {
    private static final int BLOCK_BYTES = 8 << 20;

    private final SqlTransaction txn;
    private final Cursor source;
    private @Nullable Cursor ready;
    private boolean ended;

    private CheckedRows(SqlTransaction txn, Cursor source) {
        this.txn = txn;
        this.source = source;
    }

    /** Reads the first block now, so that a conflict in it can be met by running the query again. */
    static Cursor of(SqlTransaction txn, Cursor source) {
        var rows = new CheckedRows(txn, source);
        rows.ready = rows.readBlock();
        return Cursor.chain(rows);
    }

    @Override
    public @Nullable Cursor get() {
        Cursor block = ready != null ? ready : ended ? null : Database.checkingFailures(txn, this::readBlock);
        ready = null;
        return block;
    }

    private Cursor readBlock() {
        var block = new ArrayList<Row>();
        long bytes = 0;
        while (!ended && bytes < BLOCK_BYTES) {
            Row row = source.next();
            ended = row == null;
            if (row != null) {
                block.add(row);
                bytes += row.bytes();
            }
        }
        txn.check();
        return Cursor.of(block);
    }
}
