package io.tallystick.shard.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.channel.Goodbye;
import io.tallystick.protocol.channel.Hello;
import io.tallystick.protocol.channel.Reply;
import io.tallystick.protocol.request.Caller;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.protocol.verifier.VerifierPort;
import io.tallystick.shard.link.VerifierLink;
import io.tallystick.shard.store.CellStore;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Takes clients' messages through the verifier and the engine, in turn, within bounded memory. A client that does not
 * read its replies is no longer served, and is cut off only if what it holds keeps others waiting.
 */
final class Sessions {
    /** Each frame costs over 1 KiB, so this also keeps a channel within {@link VerifierPort#ADMITTED_FRAMES}. */
    private static final int SESSION_ADMITTED_BYTES = 256 << 10;

    private static final int SESSION_UNSENT_BYTES = 1 << 20;
    private static final int SHARD_UNSENT_BYTES = 64 << 20;
    private static final int LOG_PENDING_BYTES = 32 << 20;
    /** A session whose replies have not moved for this long gives way when memory is short. */
    private static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(2);
    /** How long one turn of serving may keep the shard from its other work. */
    private static final long TURN_NANOS = 2_000_000;

    private static final byte[] NO_BODY = new byte[0];

    private final Environment environment;
    private final VerifierLink link;
    private final CellStore store;
    private final Epochs epochs;
    private final Outbox outbox;
    private final Queue<Runnable> inbox = new ConcurrentLinkedQueue<>();
    private final Set<Session> open = new LinkedHashSet<>();
    private final BitSet channelsInUse = new BitSet();
    private final ArrayDeque<Session> admissionQueue = new ArrayDeque<>();
    private final ArrayDeque<Session> serviceQueue = new ArrayDeque<>();

    private int admittedBytes;
    private long notifiedEpoch;
    private boolean shortOfMemory;
    /** Once set, the answer to everyone. */
    private volatile byte @Nullable [] lastMessage;

    Sessions(Environment environment, VerifierLink link, CellStore store, Epochs epochs) {
        this.store = store;
        this.environment = environment;
        this.link = link;
        this.epochs = epochs;
        this.outbox = new Outbox(environment, inbox, this::schedule);
    }

    /** Runs a task on the shard's thread. Once the shard has stopped, that thread may be gone, and the caller runs it. */
    void post(Runnable task) {
        inbox.add(task);
        if (lastMessage == null) {
            environment.wake().run();
        } else {
            emptyInbox();
        }
    }

    private void emptyInbox() {
        while (!inbox.isEmpty()) {
            takeInbox();
        }
    }

    /** Runs the tasks that other threads have posted, and returns whether there were any. */
    synchronized boolean takeInbox() {
        int taken = 0;
        for (Runnable task; taken < VerifierPort.CHANNELS && (task = inbox.poll()) != null; taken++) {
            task.run();
        }
        return taken > 0;
    }

    void receive(Session session, byte[] message) {
        if (session.closed || lastMessage != null) {
            session.connection.consumed(message);
            end(session, Objects.requireNonNullElse(lastMessage, NO_BODY));
        } else if (session.channel == Session.NO_CHANNEL) {
            session.connection.consumed(message);
            open(session, message);
        } else {
            session.received.add(message);
            schedule(session);
        }
    }

    private void open(Session session, byte[] hello) {
        replaceEarlier(session, hello);
        int channel = channelsInUse.nextClearBit(0);
        if (channel == VerifierPort.CHANNELS || epochs.certified() == 0) {
            end(
                    session,
                    Goodbye.of(epochs.certified() == 0 ? "the shard is starting" : "the shard has too many clients"));
            return;
        }
        channelsInUse.set(channel);
        session.channel = channel;
        open.add(session);
        link.ask(Instruction.OPEN, (opened, answer) -> opened(session, hello, opened, answer))
                .u16(channel)
                .sized(hello);
        link.mayFlush(0);
    }

    /** A client that reconnects has given up on its last connection, though this end may not have noticed yet. */
    private void replaceEarlier(Session session, byte[] message) {
        try {
            var hello = new Hello(message);
            session.sender = hello.sender();
            session.attempt = hello.attempt();
            for (Session earlier : List.copyOf(open)) {
                if (earlier.sender.equals(session.sender)
                        && earlier.attempt < session.attempt
                        && hello.isSignedByItsClient()) {
                    end(earlier, Goodbye.of("the client has connected again"));
                }
            }
        } catch (MalformedException e) {
            // The verifier refuses it, and says why.
        }
    }

    private void opened(Session session, byte[] hello, boolean opened, byte[] answer) {
        if (!opened) {
            channelsInUse.clear(session.channel);
            end(session, answer);
            return;
        }
        session.caller = new Caller(new Hello(hello).client());
        if (session.closed) {
            closeChannel(session);
        } else {
            session.connection.send(answer, NO_BODY, () -> {});
            session.connection.flush();
            schedule(session);
        }
    }

    /** Puts the session in whichever queues it now has work for. */
    private void schedule(Session session) {
        if (!session.inAdmissionQueue && mayAdmit(session)) {
            session.inAdmissionQueue = true;
            admissionQueue.add(session);
        }
        if (!session.inServiceQueue
                && !session.admitted.isEmpty()
                && !session.admitted.getFirst().isWaiting()
                && session.unsentBytes < SESSION_UNSENT_BYTES) {
            session.inServiceQueue = true;
            serviceQueue.add(session);
        }
    }

    private static boolean mayAdmit(Session session) {
        byte[] frame = session.received.peek();
        return frame != null
                && session.caller != null
                && session.unsentBytes < SESSION_UNSENT_BYTES
                && (session.admittedBytes == 0 || session.admittedBytes + Frame.cost(frame) <= SESSION_ADMITTED_BYTES);
    }

    /** Admits and serves frames for one turn, and returns whether there was anything to do. */
    boolean serve(Engine engine, long start) {
        shortOfMemory = false;
        boolean worked = admit();
        long now = start;
        while (!serviceQueue.isEmpty()
                && now - start < TURN_NANOS
                && environment.log().pendingBytes()
                        < Math.min(LOG_PENDING_BYTES, environment.room().backlogBytes())) {
            if (outbox.unsentBytes() >= SHARD_UNSENT_BYTES
                    || !environment.room().mayKeepUnsent(outbox.unsentBytes())) {
                shortOfMemory = true;
                break;
            }
            Session session = serviceQueue.remove();
            session.inServiceQueue = false;
            if (!session.closed) {
                reply(engine, session, now);
                now = environment.clock().getAsLong();
            }
            worked = true;
        }
        if (shortOfMemory) {
            dropStalled(now);
        }
        return worked;
    }

    private boolean admit() {
        boolean any = false;
        for (Session session; (session = admissionQueue.peek()) != null; any = true) {
            // The queue waits for its head, or small frames would starve a large one.
            if (mayAdmit(session)
                    && Frame.cost(session.received.getFirst()) > VerifierPort.ADMITTED_BYTES - admittedBytes) {
                shortOfMemory = true;
                break;
            }
            admissionQueue.remove();
            session.inAdmissionQueue = false;
            if (mayAdmit(session)) {
                admit(session, session.received.remove());
            }
        }
        return any;
    }

    private void admit(Session session, byte[] frame) {
        session.admittedBytes += Frame.cost(frame);
        admittedBytes += Frame.cost(frame);
        link.ask(Instruction.ADMIT, (admitted, reason) -> {
                    if (admitted && !session.closed) {
                        session.admitted.add(fetching(
                                session,
                                new AdmittedFrame(frame, environment.clock().getAsLong())));
                        schedule(session);
                    } else {
                        session.connection.consumed(frame);
                        end(session, Goodbye.of(new String(reason, UTF_8)));
                    }
                })
                .u16(session.channel)
                .sized(frame);
        link.mayFlush(0);
        schedule(session);
    }

    /** Starts reading the frame's pages. Other sessions are served until they have come. */
    private AdmittedFrame fetching(Session session, AdmittedFrame frame) {
        CellStore.Fetched fetched = store.fetch(frame.requests);
        frame.fetched = fetched;
        if (fetched != null && frame.isWaiting()) {
            var unused = fetched.arrived().whenComplete((none, failure) -> post(() -> schedule(session)));
        }
        return frame;
    }

    private void reply(Engine engine, Session session, long now) {
        AdmittedFrame admitted = session.admitted.getFirst();
        Reader requests = admitted.requests;
        byte[] frame = requests.array();
        byte[] results = engine.serve(session.channel, requireNonNull(session.caller), requests, admitted.end());
        epochs.vitals.replied(environment.clock().getAsLong() - admitted.admittedAt);
        outbox.reserve(session, results);
        boolean awaited = (Frame.flags(frame) & Frame.ONLINE) == 0;
        link.ask(Instruction.REPLY, (done, head) -> outbox.add(Reply.lsnOf(head), session, head, results, awaited));
        if (engine.isRecordFull()) {
            engine.commit();
        }
        session.lastReplyEpoch = epochs.newest();
        epochs.replied(Frame.flags(frame), now);
        if (!requests.hasMore()) {
            session.admitted.remove();
            session.admittedBytes -= Frame.cost(frame);
            admittedBytes -= Frame.cost(frame);
            session.connection.consumed(frame);
        } else if (requests.position() >= admitted.end()) {
            fetching(session, admitted);
        }
        schedule(session);
    }

    private void dropStalled(long now) {
        for (Session session : List.copyOf(open)) {
            if (session.unsentBytes > 0 && session.heldMessages == 0 && now - session.lastProgressNanos > STALL_NANOS) {
                end(session, Goodbye.of("the client was not reading its replies"));
            }
        }
    }

    /** Tells clients of a newly certified epoch and sends what is durable. Returns whether there was anything to do. */
    boolean deliver() {
        boolean certified = epochs.certified() > notifiedEpoch;
        if (certified) {
            notifiedEpoch = epochs.certified();
            for (Session session : open) {
                if (session.lastReplyEpoch > session.notifiedEpoch) {
                    session.notifiedEpoch = notifiedEpoch;
                    outbox.reserve(session, NO_BODY);
                    link.ask(Instruction.NOTIFY, (done, head) -> outbox.add(0, session, head, NO_BODY, true))
                            .u16(session.channel);
                }
            }
        }
        boolean released = outbox.release();
        outbox.flush();
        return released || certified;
    }

    boolean hasDeliveredAll() {
        return outbox.isEmpty() && notifiedEpoch == epochs.certified();
    }

    /** Tells each client that its unanswered requests have not run, so that it can take them to the next leader. */
    void dismiss() {
        for (Session session : open) {
            if (session.caller != null) {
                link.ask(Instruction.DISMISS, (done, farewell) -> session.connection.send(farewell, NO_BODY, () -> {}))
                        .u16(session.channel);
                session.caller = null;
            }
        }
    }

    /** Sends every client, present and future, this message and no other. The verifier is not told. */
    synchronized void stop(byte[] message) {
        lastMessage = message;
        List.copyOf(open).forEach(session -> end(session, message));
        emptyInbox();
        outbox.close();
    }

    private void end(Session session, byte[] message) {
        if (!session.closed) {
            session.connection.send(message, NO_BODY, () -> {});
            close(session);
        }
    }

    void close(Session session) {
        if (session.closed) {
            return;
        }
        session.closed = true;
        open.remove(session);
        session.received.forEach(session.connection::consumed);
        session.received.clear();
        session.admitted.forEach(admitted -> session.connection.consumed(admitted.requests.array()));
        session.admitted.clear();
        session.connection.close();
        if (session.caller != null && lastMessage == null) {
            closeChannel(session);
        }
    }

    private void closeChannel(Session session) {
        link.tell(Instruction.CLOSE).u16(session.channel);
        channelsInUse.clear(session.channel);
        admittedBytes -= session.admittedBytes;
    }
}
