package io.tallystick.protocol.channel;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cluster.Address;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The host's reason for ending a connection. Nothing authenticates it, so it may explain a failure but never decides a result. It may name another node to try.
 *
 * <pre>
 * kind:u8 | reason:text | [ host:text | port:u16 ]
 * </pre>
 */
public final class Goodbye {
    private static final int REASON_CHARACTERS = 300;

    private final String reason;
    private final @Nullable Address elsewhere;

    public Goodbye(byte[] message) {
        Reader in = Message.open(message, Message.GOODBYE);

        String text = in.text();
        // The host's words end up on terminals and in logs.
        reason = text.substring(0, Math.min(text.length(), REASON_CHARACTERS)).replaceAll("[^ -~]", "?");
        elsewhere = in.hasMore() ? new Address(in.text(), in.u16()) : null;
    }

    public static byte[] of(String reason) {
        return new Buffer().u8(Message.GOODBYE).text(reason).toArray();
    }

    public static byte[] of(String reason, Address elsewhere) {
        return new Buffer()
                .raw(of(reason))
                .text(elsewhere.host())
                .u16(elsewhere.port())
                .toArray();
    }

    public Optional<Address> elsewhere() {
        return Optional.ofNullable(elsewhere);
    }

    public String reason() {
        return reason;
    }
}
