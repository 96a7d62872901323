package io.tallystick.client;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** How a {@link Transaction} ended. */
public final class Outcome {
    private final OptionalInt failedCompare;
    private final List<Optional<Entry>> reads;
    private final Optional<Version> version;

    Outcome(OptionalInt failedCompare, List<Optional<Entry>> reads, Optional<Version> version) {
        this.failedCompare = failedCompare;
        this.reads = List.copyOf(reads);
        this.version = version;
    }

    /** Whether every compare held, in which case the operations ran. */
    public boolean succeeded() {
        return failedCompare.isEmpty();
    }

    /** The index of the first compare that did not hold, counted from 0 in the order given. */
    public OptionalInt failedCompare() {
        return failedCompare;
    }

    /** What each get found, in the order given. The list is empty if a compare failed. */
    public List<Optional<Entry>> reads() {
        return reads;
    }

    /** The new version of every key that the transaction wrote, or empty if it changed nothing. */
    public Optional<Version> version() {
        return version;
    }
}
