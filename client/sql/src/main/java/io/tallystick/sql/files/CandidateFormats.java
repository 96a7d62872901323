package io.tallystick.sql.files;

import io.tallystick.sql.value.Values;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The ways of reading a column that fit all its values so far, and the first value on which they disagree. */
final class CandidateFormats<W> {
    private final List<W> possible;
    private @Nullable Sample disputed;
    private @Nullable Sample misfit;

    CandidateFormats(List<W> ways) {
        this.possible = new ArrayList<>(ways);
    }

    /** Returns the value in one of the ways that are left, or null if none is. */
    @Nullable
    Object see(Sample seen, Function<W, @Nullable Object> reader) {
        Object first = null;
        for (Iterator<W> ways = possible.iterator(); ways.hasNext(); ) {
            Object value = reader.apply(ways.next());
            if (value == null) {
                ways.remove();
            } else if (first == null) {
                first = value;
            } else if (disputed == null && Values.compare(first, value) != 0) {
                disputed = seen;
            }
        }
        if (first == null && misfit == null) {
            misfit = seen;
        }
        return first;
    }

    boolean fit() {
        return misfit == null;
    }

    /** The value that left no way. */
    Optional<Sample> misfit() {
        return Optional.ofNullable(misfit);
    }

    /** The way, if the values leave only one. */
    Optional<W> proved() {
        return possible.size() == 1 ? Optional.of(possible.get(0)) : Optional.empty();
    }

    /** If the ways that are left disagree, {@code settle} is given the first value on which they do. */
    W choose(Function<Sample, W> settle) {
        return possible.size() == 1 || disputed == null ? possible.get(0) : settle.apply(disputed);
    }
}
