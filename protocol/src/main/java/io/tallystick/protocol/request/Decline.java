package io.tallystick.protocol.request;

import io.tallystick.protocol.bytes.MalformedException;

/** Why a request was {@link Status#DECLINED}. The payload is the place in this list. A host may give any reason. */
public enum Decline {
    NO_ROOM,
    /** The frame's time is far from the host's, or the transaction's start is in the future. */
    CLOCKS_DIFFER,
    /** A prepared part has locked a key that the request needs. */
    LOCKED,
    /** The client or the shard has as many parts, locks or bytes prepared as it may. */
    TOO_MUCH_PREPARED;

    @SuppressWarnings("EnumOrdinal") // The order of the constants is part of the format.
    public int code() {
        return ordinal();
    }

    public static Decline of(int code) {
        if (code >= values().length) {
            throw new MalformedException("there is no reason " + code);
        }
        return values()[code];
    }
}
