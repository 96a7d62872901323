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

    /** Whether every compare held, and so the operations ran. */
    public boolean succeeded() {
        return failedCompare.isEmpty();
    }

    /** The first compare that did not hold, counting the compares from 0 in the order given. */
    public OptionalInt failedCompare() {
        return failedCompare;
    }

    /** What each get found, in the order given. The list is empty if a compare failed. */
    public List<Optional<Entry>> reads() {
        return reads;
    }

    /** The version that all the keys written now have; empty if nothing changed. */
    public Optional<Version> version() {
        return version;
    }
}
