package io.tallystick.enclave.verifier;

import io.tallystick.protocol.IntegrityException;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.channel.ChannelKeys;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.channel.Hello;
import io.tallystick.protocol.request.Caller;
import io.tallystick.protocol.verifier.VerifierPort;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** One client's channel: its keys, and the frames that are admitted and not yet fully answered. */
final class Channel {
    /** A reply that has no header yet, with the epoch and the LSN that it ran at. */
    static final class Kept {
        final byte[] frameTag;
        final long epoch;
        final long lsn;
        final Buffer results;

        Kept(byte[] frameTag, long epoch, long lsn, Buffer results) {
            this.frameTag = frameTag;
            this.epoch = epoch;
            this.lsn = lsn;
            this.results = new Buffer(results.size()).raw(results.array(), 0, results.size());
        }
    }

    @Nullable
    Kept kept;

    final Vouchers.Queue owed = new Vouchers.Queue();

    private final String sender;
    private final Caller caller;
    private final ChannelKeys keys;
    private final ArrayDeque<Reader> frames = new ArrayDeque<>();
    private int admittedBytes;
    private boolean broken;

    Channel(Hello hello, ChannelKeys keys) {
        this.sender = hello.sender();
        this.caller = new Caller(hello.client());
        this.keys = keys;
    }

    String sender() {
        return sender;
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

    boolean admit(byte[] frame, Vouchers vouchers) {
        // Stops each channel's queue in turn from being grown to the size of the whole allowance.
        IntegrityException.check(frames.size() < VerifierPort.ADMITTED_FRAMES, Violation.OUT_OF_TURN);
        // Stops a forged, replayed or reordered frame. Staying broken stops the host from dropping one frame by
        // spending its sequence number on garbage.
        broken = broken || !Frame.isAuthentic(frame, keys);
        // Stops a client from voting or deciding in a shard's place.
        broken = broken || !vouchers.areGenuine(Frame.requests(frame));
        if (!broken) {
            frames.add(Frame.requests(frame));
            admittedBytes += Frame.cost(frame);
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
            admittedBytes -= Frame.cost(requests.array());
        }
        return Frame.tag(requests.array());
    }
}
