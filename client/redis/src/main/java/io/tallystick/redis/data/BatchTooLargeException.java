package io.tallystick.redis.data;

/** The commands that share a transaction have copied too many bytes to hold safely. A smaller batch may fit. */
final class BatchTooLargeException extends RuntimeException {
    BatchTooLargeException() {
        super("the command reads or writes too much at once; split it", null, false, false);
    }
}
