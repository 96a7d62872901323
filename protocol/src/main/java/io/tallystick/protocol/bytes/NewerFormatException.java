package io.tallystick.protocol.bytes;

/** A file or message is in a format from a later release. That is no sign of damage. */
public final class NewerFormatException extends MalformedException {
    public NewerFormatException(String format, int version, int known) {
        super(format + " format " + version + " is newer than this release, which reads format " + known
                + "; upgrade Tallystick");
    }
}
