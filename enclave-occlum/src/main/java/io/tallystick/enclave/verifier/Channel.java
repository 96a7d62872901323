package io.tallystick.enclave.verifier;

import io.tallystick.protocol.IntegrityException;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.channel.ChannelKeys;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.request.Caller;
import java.util.ArrayDeque;

/** One client's channel: its keys, and the frames that are admitted and not yet fully answered. */
final class Channel {
    private final Caller caller;
    private final ChannelKeys keys;
    private final ArrayDeque<Reader> frames = new ArrayDeque<>();
    private int admittedBytes;
    private boolean broken;

    Channel(Caller caller, ChannelKeys keys) {
        this.caller = caller;
        this.keys = keys;
    }

    Caller caller() {
        return caller;
    }

    ChannelKeys keys() {
        return keys;
    }

    int admittedBytes() {
        return admittedBytes;
    }

    boolean admit(byte[] frame) {
        // Stops a forged, replayed or reordered frame. Staying broken stops the host from dropping one frame by
        // spending its sequence number on garbage.
        broken = broken || !Frame.isAuthentic(frame, keys);
        if (!broken) {
            frames.add(Frame.requests(frame));
            admittedBytes += frame.length;
        }
        return !broken;
    }

    /** The requests of the oldest frame that have not begun. */
    Reader unanswered() {
        Reader requests = frames.peek();
        if (requests == null) {
            throw new IntegrityException(Violation.OUT_OF_TURN);
        }
        return requests;
    }

    /** Returns the oldest frame's tag, and forgets the frame if all of it has run. */
    byte[] endReply() {
        Reader requests = unanswered();
        if (!requests.hasMore()) {
            frames.remove();
            admittedBytes -= requests.array().length;
        }
        return Frame.tag(requests.array());
    }
}
