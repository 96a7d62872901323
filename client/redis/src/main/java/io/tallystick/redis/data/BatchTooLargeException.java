package io.tallystick.redis.data;

/** The commands that share a transaction have copied more than it is safe to hold. Fewer of them may fit. */
final class BatchTooLargeException extends RuntimeException {
    BatchTooLargeException() {
        super("the command reads or writes too much at once; split it", null, false, false);
    }
}
