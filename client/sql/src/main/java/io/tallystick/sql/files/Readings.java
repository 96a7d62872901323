package io.tallystick.sql.files;

import io.tallystick.sql.value.State;
import io.tallystick.sql.value.Values;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The ways of reading a column that fit all its values so far, and the first value on which they disagree. */
final class Readings<W> {
    private final List<W> possible;
    private final BiFunction<W, String, @Nullable Object> reader;
    private @Nullable String disputed;

    Readings(List<W> ways, BiFunction<W, String, @Nullable Object> reader) {
        this.possible = new ArrayList<>(ways);
        this.reader = reader;
    }

    /** Returns the value in one of the ways that are left, or null if none is. */
    @Nullable
    Object see(String text, Line line) {
        Object first = null;
        for (Iterator<W> ways = possible.iterator(); ways.hasNext(); ) {
            Object value = reader.apply(ways.next(), text);
            if (value == null) {
                ways.remove();
            } else if (first == null) {
                first = value;
            } else if (disputed == null && Values.compare(first, value) != 0) {
                disputed = "line " + line.number() + ": " + text;
            }
        }
        return first;
    }

    boolean fit() {
        return !possible.isEmpty();
    }

    /** The way, if the values leave only one. */
    Optional<W> proved() {
        return possible.size() == 1 ? Optional.of(possible.get(0)) : Optional.empty();
    }

    /** {@code usual} settles a dispute, given the value. Without it, that is refused with {@code remedy}. */
    W choose(Function<String, Optional<W>> usual, String remedy) {
        String value = disputed;
        return possible.size() == 1 || value == null
                ? possible.get(0)
                : usual.apply(value).orElseThrow(() -> State.BAD_ARGUMENT.failure(value + " " + remedy));
    }
}
