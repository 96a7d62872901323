package io.tallystick.client;

/**
 * A result was received but is not final, because the time ran out or the shard restarted first. After a restart a
 * provisional read can never be confirmed, since the client cannot tell an honest crash from a lie followed by a crash.
 * Repeat the read.
 */
public final class UnconfirmedException extends TallystickException {
    private final boolean writeLost;

    UnconfirmedException(String message, boolean writeLost) {
        super(message, text -> new UnconfirmedException(text, writeLost));
        this.writeLost = writeLost;
    }

    /** Whether an acknowledged write is known to be missing from the shard's history, and so is safe to repeat. */
    public boolean isWriteLost() {
        return writeLost;
    }
}
