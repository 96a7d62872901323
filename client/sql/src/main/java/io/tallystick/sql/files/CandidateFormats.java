package io.tallystick.sql.files;

import io.tallystick.sql.value.Values;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The formats that can parse all of a column's values so far, and the first value on which they disagree. */
final class CandidateFormats<W> {
    private final List<W> possible;
    private @Nullable Sample disputed;
    private @Nullable Sample misfit;

    CandidateFormats(List<W> ways) {
        this.possible = new ArrayList<>(ways);
    }

    /** Drops the formats that cannot parse the value. Returns the parsed value, or null if no format is left. */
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

    /** The first value that no remaining format could parse. */
    Optional<Sample> misfit() {
        return Optional.ofNullable(misfit);
    }

    /** The format, if the values leave only one. */
    Optional<W> proved() {
        return possible.size() == 1 ? Optional.of(possible.get(0)) : Optional.empty();
    }

    /** Picks a format. If those that remain disagree, {@code settle} decides from the first disputed value. */
    W choose(Function<Sample, W> settle) {
        return possible.size() == 1 || disputed == null ? possible.get(0) : settle.apply(disputed);
    }
}
