package io.tallystick.protocol.channel;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;

/**
 * The host's reason for ending a connection. Nothing authenticates it, so it may explain a failure but never decides a
 * result.
 *
 * <pre>
 * kind:u8 | reason:text
 * </pre>
 */
public final class Goodbye {
    private static final int REASON_CHARACTERS = 300;

    private final String reason;

    public Goodbye(byte[] message) {
        Reader in = Message.open(message, Message.GOODBYE);

        String text = in.text();
        // The host's words end up on terminals and in logs.
        reason = text.substring(0, Math.min(text.length(), REASON_CHARACTERS)).replaceAll("[^ -~]", "?");
    }

    public static byte[] of(String reason) {
        return new Buffer().u8(Message.GOODBYE).text(reason).toArray();
    }

    public String reason() {
        return reason;
    }
}
