package io.tallystick.sql.value;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Values by position. Equality is that of the Java objects, so use {@link #key} for hash tables. */
public final class Row {
    public static final Row EMPTY = new Row(0);

    private final @Nullable Object[] values;

    public Row(int width) {
        this.values = new Object[width];
    }

    private Row(@Nullable Object[] values) {
        this.values = values;
    }

    public static Row of(@Nullable Object... values) {
        return new Row(values);
    }

    public int width() {
        return values.length;
    }

    public @Nullable Object get(int index) {
        return values[index];
    }

    public void set(int index, @Nullable Object value) {
        values[index] = value;
    }

    /** A copy, cut short or filled with NULLs. */
    public Row resized(int width) {
        return new Row(Arrays.copyOf(values, width));
    }

    /** A copy with {@code part} laid over it from {@code offset} on. */
    public Row with(int offset, Row part) {
        Row copy = resized(width());
        System.arraycopy(part.values, 0, copy.values, offset, part.width());
        return copy;
    }

    public Row pick(List<Integer> columns) {
        var picked = new Row(columns.size());
        for (int i = 0; i < columns.size(); i++) {
            picked.values[i] = values[columns.get(i)];
        }
        return picked;
    }

    public Row key() {
        var key = new Row(width());
        for (int i = 0; i < width(); i++) {
            Object value = values[i];
            key.values[i] = value == null ? null : Values.key(value);
        }
        return key;
    }

    public boolean hasNull() {
        for (Object value : values) {
            if (value == null) {
                return true;
            }
        }
        return false;
    }

    /** About how much heap it takes, with its place in a collection. */
    public long bytes() {
        long bytes = 80;
        for (Object value : values) {
            bytes += Values.bytes(value);
        }
        return bytes;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Row row && Arrays.equals(values, row.values);
    }

    @Override
    public int hashCode() {
        int hash = 0;
        for (Object value : values) {
            hash = hash * 1_000_003 + Objects.hashCode(value);
        }
        return hash;
    }
}
