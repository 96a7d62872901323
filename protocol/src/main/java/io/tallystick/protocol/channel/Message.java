package io.tallystick.protocol.channel;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.protocol.crypto.Purpose;
import io.tallystick.protocol.crypto.SigningKey;
import java.util.Arrays;

/** The first byte of each message. */
public final class Message {
    /** To the verifier: a {@link Hello}. */
    public static final int HELLO = 1;
    /** To the client: a {@link Welcome}. */
    public static final int WELCOME = 2;
    /** To the verifier: a {@link Frame} of requests. */
    public static final int FRAME = 3;
    /** To the client: a {@link Reply}. */
    public static final int REPLY = 4;
    /** To the client: an {@link Alarm}. */
    public static final int ALARM = 5;
    /** To the client: a {@link Goodbye}. */
    public static final int GOODBYE = 6;

    /** To the client: a {@link Wake}. */
    public static final int WAKE = 7;

    private Message() {}

    /** The kind of a message, or 0 for an empty one. */
    public static int kind(byte[] message) {
        return message.length == 0 ? 0 : Byte.toUnsignedInt(message[0]);
    }

    /** A reader just past the kind, which must be {@code kind}. */
    static Reader open(byte[] message, int kind) {
        var in = new Reader(message);
        if (in.u8() != kind) {
            throw new MalformedException("the message is not of the kind that was due");
        }
        return in;
    }

    /** Whether {@code message} ends with a signature over {@code context} and the rest of the message. */
    static boolean isSigned(byte[] context, byte[] message, PublicKey key, Purpose purpose) {
        int end = message.length - SigningKey.SIGNATURE_BYTES;
        return key.signed(
                purpose,
                new Buffer().raw(context).raw(message, 0, end).toArray(),
                Arrays.copyOfRange(message, end, message.length));
    }

    static byte[] sign(byte[] context, Buffer message, SigningKey key, Purpose purpose) {
        byte[] signed = new Buffer().raw(context).raw(message.toArray()).toArray();
        return message.raw(key.sign(purpose, signed)).toArray();
    }
}
