package io.tallystick.client;

/**
 * A result was received but is not final. Either the time ran out, or the shard restarted first. After a restart a
 * provisional read can never be confirmed, because a crash looks the same as a lie followed by a crash: read again.
 */
public final class UnconfirmedException extends TallystickException {
    private final boolean writeLost;

    UnconfirmedException(String message, boolean writeLost) {
        super(message, text -> new UnconfirmedException(text, writeLost));
        this.writeLost = writeLost;
    }

    /** Whether an acknowledged write is known not to be in the shard's history. It may safely be made again. */
    public boolean isWriteLost() {
        return writeLost;
    }
}
