package io.tallystick.sql.value;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Rows, one at a time. It holds nothing that needs closing. */
public interface Cursor {
    Cursor EMPTY = () -> null;
    /** Null at the end, and from then on. */
    @Nullable
    Row next();

    static Cursor of(Iterable<Row> rows) {
        Iterator<Row> each = rows.iterator();
        return () -> each.hasNext() ? each.next() : null;
    }

    /** Each part is asked for when the one before has ended. A null part is the end. */
    static Cursor chain(Supplier<@Nullable Cursor> parts) {
        return new Cursor() {
            private @Nullable Cursor part = EMPTY;

            @Override
            public @Nullable Row next() {
                for (; part != null; part = parts.get()) {
                    Row row = part.next();
                    if (row != null) {
                        return row;
                    }
                }
                return null;
            }
        };
    }

    static <T> Cursor each(Iterable<T> items, Function<T, Cursor> rows) {
        Iterator<T> each = items.iterator();
        return chain(() -> each.hasNext() ? rows.apply(each.next()) : null);
    }

    default Cursor flatMap(Function<Row, Cursor> rows) {
        return chain(() -> {
            Row row = next();
            return row == null ? null : rows.apply(row);
        });
    }

    /** These rows, and then those of a second cursor, which is not opened until it is needed. */
    default Cursor then(Supplier<Cursor> rest) {
        return each(List.<Supplier<Cursor>>of(() -> this, rest), Supplier::get);
    }

    default Cursor map(UnaryOperator<Row> change) {
        return () -> {
            Row row = next();
            return row == null ? null : change.apply(row);
        };
    }

    default Cursor filter(Predicate<Row> wanted) {
        return () -> {
            Row row;
            do {
                row = next();
            } while (row != null && !wanted.test(row));
            return row;
        };
    }

    default List<Row> take(int most) {
        var rows = new ArrayList<Row>();
        for (Row row; rows.size() < most && (row = next()) != null; ) {
            rows.add(row);
        }
        return rows;
    }

    default void forEach(Consumer<Row> action) {
        for (Row row; (row = next()) != null; ) {
            action.accept(row);
        }
    }
}
