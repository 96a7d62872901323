package io.tallystick.shard.engine;

import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.request.Caller;
import io.tallystick.shard.Connection;
import io.tallystick.shard.store.CellStore;
import java.util.ArrayDeque;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * One client's connection to a shard. The two public methods may be called from any one thread; all the state belongs
 * to the shard's thread.
 */
public final class Session {
    static final int NO_CHANNEL = -1;

    /** A frame that the verifier has admitted. {@link #requests} stands at the first request that has not run. */
    static final class AdmittedFrame {
        final Reader requests;
        final long admittedAt;

        /** The requests whose pages have been asked for; null if none have. */
        CellStore.@Nullable Fetched fetched;

        AdmittedFrame(byte[] frame, long admittedAt) {
            this.admittedAt = admittedAt;
            this.requests = Frame.requests(frame);
        }

        boolean isWaiting() {
            return fetched != null && !fetched.arrived().isDone();
        }

        /** Where the fetched requests end. A reply stops there, so that the shard does not wait for the pages of later requests. */
        int end() {
            return fetched == null ? Integer.MAX_VALUE : fetched.end();
        }
    }

    private final Sessions sessions;
    private final RequestPath path;
    final Connection connection;

    int channel = NO_CHANNEL;
    String sender = "";
    long attempt;
    /** Known once the verifier has opened the channel. */
    @Nullable
    Caller caller;

    boolean closed;

    /** Frames not yet shown to the verifier. */
    final ArrayDeque<byte[]> received = new ArrayDeque<>();

    final ArrayDeque<AdmittedFrame> admitted = new ArrayDeque<>();
    /** The size of the frames that the verifier holds or is about to. */
    int admittedBytes;

    boolean inAdmissionQueue;
    boolean inServiceQueue;

    /** Whether {@link LockWaits} is holding it back, and since when its next request has been blocked. */
    boolean waitsForLock;

    OptionalLong blockedSince = OptionalLong.empty();

    /** The size of the replies that are made and have not left the machine. */
    long unsentBytes;
    /** When {@link #unsentBytes} last fell, or rose from nothing. */
    long lastProgressNanos;
    /** The messages that are waiting for the log. Later ones must not overtake them. */
    int heldMessages;

    boolean unflushed;
    /** When a reply was last left unflushed, so that it could share a write with a later message. */
    long withheldSince;

    /** The results of the reply that the verifier is keeping, if there is one, and when it began to. */
    byte @Nullable [] kept;

    long keptAt;

    /** No reply that still needs a notice is of an earlier epoch than this. */
    private long firstProvisionalEpoch = Long.MAX_VALUE;

    private long lastReplyEpoch;

    Session(Sessions sessions, RequestPath path, Connection connection) {
        this.path = path;
        this.sessions = sessions;
        this.connection = connection;
    }

    /** Whether all that the client has sent and that has not run is one request of this size. */
    boolean hasOneRequest(int bytes) {
        Reader requests = admitted.getFirst().requests;
        return received.isEmpty() && admittedBytes == Frame.cost(requests.array()) && requests.remaining() == bytes;
    }

    void replied(long epoch) {
        firstProvisionalEpoch = Math.min(firstProvisionalEpoch, epoch);
        lastReplyEpoch = epoch;
    }

    /** Returns whether the client needs a notice of this epoch, and takes it that one is then sent. */
    boolean takeNotice(long certified) {
        boolean needed = firstProvisionalEpoch <= certified;
        if (needed) {
            firstProvisionalEpoch = lastReplyEpoch > certified ? certified + 1 : Long.MAX_VALUE;
        }
        return needed;
    }

    /** Hands over a message from the client. The shard answers with {@link Connection#consumed} in time. */
    public void receive(byte[] message) {
        sessions.post(() -> path.receive(this, message));
    }

    public void disconnected() {
        sessions.post(() -> sessions.close(this));
    }
}
