package io.tallystick.redis.data;

/** Interrupts a command that needs a record which has not been fetched yet. */
final class NotLoadedException extends RuntimeException {
    NotLoadedException() {
        super(null, null, false, false);
    }
}
