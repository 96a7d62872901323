package io.tallystick.redis.data;

/** Cuts short a command that needs a record which has yet to be fetched. */
final class NotLoadedException extends RuntimeException {
    NotLoadedException() {
        super(null, null, false, false);
    }
}
