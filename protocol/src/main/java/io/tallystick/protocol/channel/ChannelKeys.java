package io.tallystick.protocol.channel;

import io.tallystick.protocol.crypto.Hmac;
import io.tallystick.protocol.crypto.Keys;
import io.tallystick.protocol.crypto.Sha256;

/**
 * One end of an open channel: a key and a sequence number for each direction. Sequence numbers are authenticated but
 * not sent, so a message that is repeated, dropped or out of order has the wrong tag.
 */
public final class ChannelKeys {
    private final Hmac frames;
    private final Hmac replies;
    private long frameSequence;
    private long replySequence;

    public ChannelKeys(byte[] sharedSecret, byte[] hello, byte[] welcome) {
        byte[] transcript = new Sha256().add(hello).add(welcome).finish();
        frames = new Hmac(Keys.derive(sharedSecret, transcript, "frames"));
        replies = new Hmac(Keys.derive(sharedSecret, transcript, "replies"));
    }

    /** Starts the MAC of the next frame. */
    Hmac nextFrame() {
        return frames.addI64(frameSequence++);
    }

    /** Starts the MAC of the next reply. */
    Hmac nextReply() {
        return replies.addI64(replySequence++);
    }
}
