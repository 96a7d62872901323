package io.tallystick.node.peer;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.recovery.ratis.RefusedCallException;
import java.io.IOException;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The version of all that nodes say to each other. It is in each {@link PeerCall} and in the name of each Raft group, so
 * nodes of two versions hear nothing from each other but a refusal. Raise it with any change that an earlier node could
 * misread: to a call, to an entry of a log, to a counter's request, or to the semantics number.
 *
 * <pre>
 * version := 0:u8 | number:u16
 * </pre>
 *
 * Version 1 has the call's code in place of this field, and has no call 0. The field and the text of a refusal must
 * never change.
 */
public final class PeerProtocol {
    public static final int VERSION = 2;

    private static final int VERSION_PREFIX = 0;
    private static final String REFUSAL_BY_VERSION_1 = "its release has no call " + VERSION_PREFIX;
    private static final String REFUSAL = "it speaks peer protocol ";
    private static final Pattern REFUSED = Pattern.compile(REFUSAL + "([0-9]{1,5})\\b");

    private PeerProtocol() {}

    /** A caller speaks another version. The message is for that caller. */
    public static final class MismatchException extends IOException {
        public final int callers;

        private MismatchException(int callers) {
            super(REFUSAL + VERSION + ", and the caller " + callers
                    + "; run one release on the nodes and for the owner");
            this.callers = callers;
        }
    }

    static Buffer write(Buffer request) {
        return request.u8(VERSION_PREFIX).u16(VERSION);
    }

    static void require(Reader request) throws MismatchException {
        int callers = request.skipIf(VERSION_PREFIX) ? request.u16() : 1;
        if (callers != VERSION) {
            throw new MismatchException(callers);
        }
    }

    /** The version that a node speaks, if a version mismatch is why it refused a call. */
    static OptionalInt of(RefusedCallException refusal) {
        if (refusal.reason().equals(REFUSAL_BY_VERSION_1)) {
            return OptionalInt.of(1);
        }
        Matcher match = REFUSED.matcher(refusal.reason());
        return match.lookingAt() ? OptionalInt.of(Integer.parseInt(match.group(1))) : OptionalInt.empty();
    }

    /** The cause and the remedy, for a node or a caller that speaks {@code version}. */
    public static String explain(Object who, int version) {
        return who + " runs " + (version < VERSION ? "an earlier" : "a later") + " release (peer protocol " + version
                + ", not " + VERSION + "); "
                + (version < VERSION ? "stop it and upgrade it" : "upgrade Tallystick here")
                + ", as docs/upgrading.md says";
    }
}
