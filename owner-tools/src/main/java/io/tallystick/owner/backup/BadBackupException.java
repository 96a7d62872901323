package io.tallystick.owner.backup;

/** A backup is not what was written, or could not be taken because the stored history is not the final one. */
public final class BadBackupException extends RuntimeException {
    BadBackupException(String message, Throwable cause) {
        super(message, cause);
    }
}
