package io.tallystick.sql.catalog;

import io.tallystick.sql.value.Field;
import io.tallystick.sql.value.SqlFailure;
import io.tallystick.sql.value.SqlState;
import io.tallystick.sql.value.Type;
import org.jspecify.annotations.Nullable;

/**
 * A column of a table. The components of this package's records are the names in the stored JSON.
 *
 * @param defaultSql the expression for the column's value when an INSERT gives none
 * @param fill the column's value in rows written before it was added, as hex of the row encoding
 */
public record Column(
        String name,
        Type type,
        boolean nullable,
        @Nullable String defaultSql,
        @Nullable String fill) {
    public Field field() {
        return new Field(name, type, nullable);
    }

    public Column notNull() {
        return new Column(name, type, false, defaultSql, fill);
    }

    public Column withFill(String hex) {
        return new Column(name, type, nullable, defaultSql, hex);
    }

    /** Converts a value to the column's type, or throws if the column cannot hold it. */
    public @Nullable Object assign(@Nullable Object value) {
        if (value == null && !nullable) {
            throw SqlState.NOT_NULL.failure("column " + name + " is NOT NULL; give it a value");
        }
        try {
            return value == null ? null : type.assign(value);
        } catch (SqlFailure e) {
            throw e.state().failure("column " + name + ": " + e.getMessage());
        }
    }
}
