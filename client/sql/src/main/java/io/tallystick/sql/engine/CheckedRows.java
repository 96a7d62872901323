package io.tallystick.sql.engine;

import io.tallystick.sql.storage.SqlTransaction;
import io.tallystick.sql.value.Cursor;
import io.tallystick.sql.value.Row;
import java.util.ArrayList;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a query in auto-commit. They are read a block ahead. A block is returned only after a check that it
 * and all earlier blocks were current at one instant.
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

    /** Reads the first block now, so that the caller can retry the query if that block has a conflict. */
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
