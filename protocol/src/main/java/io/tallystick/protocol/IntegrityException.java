package io.tallystick.protocol;

import org.jspecify.annotations.Nullable;

/** A trust check failed. Whoever catches this must stop believing the host. */
public final class IntegrityException extends RuntimeException {
    private final Violation violation;

    public IntegrityException(Violation violation) {
        super(violation.description());
        this.violation = violation;
    }

    public IntegrityException(Violation violation, @Nullable String detail) {
        super(violation.description() + ": " + detail);
        this.violation = violation;
    }

    /** Throws unless {@code holds}. Unlike {@code assert}, it cannot be switched off. */
    public static void check(boolean holds, Violation otherwise) {
        if (!holds) {
            throw new IntegrityException(otherwise);
        }
    }

    public Violation violation() {
        return violation;
    }
}
