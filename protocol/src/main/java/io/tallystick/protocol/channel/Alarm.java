package io.tallystick.protocol.channel;

import io.tallystick.protocol.IntegrityException;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.protocol.crypto.Purpose;
import io.tallystick.protocol.crypto.SigningKey;
import java.util.Arrays;

/**
 * A verifier's last word: a signed statement of the check that failed.
 *
 * <pre>
 * kind:u8 | era:i64 | violation:text | description:text | signature:64
 * </pre>
 */
public final class Alarm {
    private final byte[] message;
    private final long era;
    private final String violation;
    private final String description;

    /** Parses an alarm, without checking its signature. */
    public Alarm(byte[] message) {
        this.message = message;
        Reader in = Message.open(message, Message.ALARM);
        era = in.i64();
        violation = in.text();
        description = in.text();
        in.skip(SigningKey.SIGNATURE_BYTES);
        in.expectEnd();
    }

    public static byte[] sign(SigningKey shardKey, long era, IntegrityException cause) {
        Buffer out = unsigned(era, cause.violation().name(), String.valueOf(cause.getMessage()));
        return Message.sign(new byte[0], out, shardKey, Purpose.ALARM);
    }

    /** Puts an alarm together again from its parts. */
    public static Alarm of(long era, String violation, String description, byte[] signature) {
        return new Alarm(unsigned(era, violation, description).raw(signature).toArray());
    }

    private static Buffer unsigned(long era, String violation, String description) {
        return new Buffer().u8(Message.ALARM).i64(era).text(violation).text(description);
    }

    public byte[] signature() {
        return Arrays.copyOfRange(message, message.length - SigningKey.SIGNATURE_BYTES, message.length);
    }

    public boolean isSignedBy(PublicKey shardKey) {
        return Message.isSigned(new byte[0], message, shardKey, Purpose.ALARM);
    }

    public byte[] message() {
        return message.clone();
    }

    public long era() {
        return era;
    }

    /** The name of a {@link Violation}, perhaps from a later release. */
    public String violation() {
        return violation;
    }

    public String description() {
        return description;
    }
}
