package io.tallystick.protocol.verifier;

import io.tallystick.protocol.channel.Alarm;

/** The kinds of answer in a verifier's output. */
public final class Answer {
    public static final int DONE = 0;
    /** Something that is not the host's fault went wrong: a bad frame, say, or too few endorsers. */
    public static final int REFUSED = 1;
    /** The bytes are an {@link Alarm}. The verifier has stopped for good. */
    public static final int ALARM = 2;

    private Answer() {}
}
