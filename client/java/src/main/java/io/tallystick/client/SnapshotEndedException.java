package io.tallystick.client;

/** A {@link Snapshot} has ended before it was closed, and answers no more reads. What it has answered still holds. */
public final class SnapshotEndedException extends TallystickException {
    SnapshotEndedException(String message) {
        super(message, SnapshotEndedException::new);
    }
}
