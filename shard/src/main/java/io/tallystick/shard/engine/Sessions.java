package io.tallystick.shard.engine;

import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.channel.Goodbye;
import io.tallystick.protocol.channel.Hello;
import io.tallystick.protocol.request.Caller;
import io.tallystick.protocol.verifier.VerifierPort;
import io.tallystick.shard.link.InstructionWriter;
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
 * Opens and closes clients' sessions, and decides whose frame takes the next step of the {@link RequestPath}, in turn
 * and within bounded memory. A client that does not read its replies is no longer served, and is cut off only if its
 * unread replies keep others waiting.
 */
final class Sessions {
    /** Each frame costs over 1 KiB, so this also keeps a channel within {@link VerifierPort#ADMITTED_FRAMES}. */
    private static final int SESSION_ADMITTED_BYTES = 256 << 10;

    private static final int SESSION_UNSENT_BYTES = 1 << 20;
    private static final int SHARD_UNSENT_BYTES = 64 << 20;
    private static final int LOG_PENDING_BYTES = 32 << 20;
    /** A session whose replies have not moved for this long gives way when memory is short. */
    private static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(2);

    static final byte[] NO_BODY = new byte[0];

    final Outbox outbox;
    final Set<Session> open = new LinkedHashSet<>();

    private final Environment environment;
    private final InstructionWriter instructions;
    private final Epochs epochs;
    private final Queue<Runnable> inbox = new ConcurrentLinkedQueue<>();
    private final BitSet channelsInUse = new BitSet();
    private final ArrayDeque<Session> admissionQueue = new ArrayDeque<>();
    private final ArrayDeque<Session> serviceQueue = new ArrayDeque<>();

    /** The sessions that have a kept reply, oldest first. */
    private final Set<Session> keeping = new LinkedHashSet<>();

    private int admittedBytes;
    private boolean shortOfMemory;
    /** Set when the shard stops. From then on every client gets this message and no other. */
    private volatile byte @Nullable [] lastMessage;

    Sessions(Environment environment, InstructionWriter instructions, Epochs epochs) {
        this.environment = environment;
        this.instructions = instructions;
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

    /** Deals with a hello, or with any message to a session that has ended. Returns false for a frame to be served. */
    boolean intercept(Session session, byte[] message) {
        if (session.closed || lastMessage != null) {
            session.connection.consumed(message);
            end(session, Objects.requireNonNullElse(lastMessage, NO_BODY));
        } else if (session.channel == Session.NO_CHANNEL) {
            session.connection.consumed(message);
            open(session, message);
        } else {
            return false;
        }
        return true;
    }

    private void open(Session session, byte[] hello) {
        replaceEarlier(session, hello);
        int channel = channelsInUse.nextClearBit(0);
        if (channel == VerifierPort.CHANNELS || epochs.certified() == 0) {
            String reason = epochs.certified() == 0 ? "the shard is starting" : "the shard has too many clients";
            end(session, Goodbye.of(reason));
            return;
        }
        channelsInUse.set(channel);
        session.channel = channel;
        open.add(session);
        instructions.open(channel, hello, (opened, answer) -> onOpened(session, hello, opened, answer));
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

    private void onOpened(Session session, byte[] hello, boolean opened, byte[] answer) {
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
    void schedule(Session session) {
        if (!session.inAdmissionQueue && mayAdmit(session)) {
            session.inAdmissionQueue = true;
            admissionQueue.add(session);
        }
        if (mayJoinServiceQueue(session)) {
            session.inServiceQueue = true;
            serviceQueue.add(session);
        }
    }

    /** Puts sessions that have waited at the head of the service queue, in this order. */
    void serveFirst(List<Session> waited) {
        for (int i = waited.size() - 1; i >= 0; i--) {
            if (mayJoinServiceQueue(waited.get(i))) {
                waited.get(i).inServiceQueue = true;
                serviceQueue.addFirst(waited.get(i));
            }
        }
    }

    private static boolean mayJoinServiceQueue(Session session) {
        return !session.inServiceQueue
                && !session.waitsForLock
                && !session.admitted.isEmpty()
                && !session.admitted.getFirst().isWaiting()
                && session.unsentBytes < SESSION_UNSENT_BYTES;
    }

    static boolean mayAdmit(Session session) {
        byte[] frame = session.received.peek();
        return frame != null
                && session.caller != null
                && session.unsentBytes < SESSION_UNSENT_BYTES
                && (session.admittedBytes == 0 || session.admittedBytes + Frame.cost(frame) <= SESSION_ADMITTED_BYTES);
    }

    /** Takes the next session from the admission queue. Null if there is none, or the verifier has no room for its frame. */
    @Nullable
    Session nextToAdmit() {
        Session session = admissionQueue.peek();
        if (session == null) {
            return null;
        }
        // The queue waits for its head, or small frames would starve a large one.
        if (mayAdmit(session)
                && Frame.cost(session.received.getFirst()) > VerifierPort.ADMITTED_BYTES - admittedBytes) {
            shortOfMemory = true;
            return null;
        }
        session.inAdmissionQueue = false;
        return admissionQueue.remove();
    }

    /** Counts frames that the verifier is given, or has finished with. */
    void addAdmittedBytes(Session session, int change) {
        session.admittedBytes += change;
        admittedBytes += change;
    }

    /** Takes the next session from the service queue. Null if there is none, or the log or the clients are too far behind. */
    @Nullable
    Session nextToServe() {
        MemoryBudget budget = environment.memoryBudget();
        if (serviceQueue.isEmpty()
                || environment.log().pendingBytes() >= Math.min(LOG_PENDING_BYTES, budget.backlogBytes())) {
            return null;
        }
        if (outbox.unsentBytes() >= SHARD_UNSENT_BYTES || !budget.mayKeepUnsent(outbox.unsentBytes())) {
            shortOfMemory = true;
            return null;
        }
        Session session = serviceQueue.remove();
        session.inServiceQueue = false;
        return session;
    }

    void keep(Session session, byte[] results, long now) {
        session.kept = results;
        session.keptAt = now;
        keeping.add(session);
    }

    byte @Nullable [] takeKept(Session session) {
        byte[] results = session.kept;
        session.kept = null;
        keeping.remove(session);
        return results;
    }

    /** The session with the oldest kept reply, if that was kept no later than this. */
    @Nullable
    Session keptSince(long time) {
        Session oldest = keeping.isEmpty() ? null : keeping.iterator().next();
        return oldest != null && time - oldest.keptAt >= 0 ? oldest : null;
    }

    /** If any session had to wait for memory in this turn, cuts off the clients that are not reading their replies. */
    void endTurn(long now) {
        if (!shortOfMemory) {
            return;
        }
        shortOfMemory = false;
        for (Session session : List.copyOf(open)) {
            if (session.unsentBytes > 0 && session.heldMessages == 0 && now - session.lastProgressNanos > STALL_NANOS) {
                end(session, Goodbye.of("the client was not reading its replies"));
            }
        }
    }

    /** Tells each client that its unanswered requests have not run, so that it can take them to the next leader. */
    void dismiss() {
        for (Session session : open) {
            if (session.caller != null) {
                instructions.dismiss(
                        session.channel, (done, farewell) -> session.connection.send(farewell, NO_BODY, () -> {}));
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

    void end(Session session, byte[] message) {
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
        byte[] kept = takeKept(session);
        if (kept != null) {
            outbox.cancel(session, kept);
        }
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
        instructions.close(session.channel);
        channelsInUse.clear(session.channel);
        admittedBytes -= session.admittedBytes;
    }
}
