package io.tallystick.client;

import io.tallystick.client.SecureChannel.Ending;
import io.tallystick.protocol.channel.Reply;
import io.tallystick.protocol.cluster.Address;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Connects to the node that leads a shard, one attempt at a time. It tries the address that the last node redirected
 * to, or else the next configured address, and pauses after each pass over the addresses.
 */
final class LeaderFinder {
    /** Is told how each attempt ends. */
    interface Listener {
        void reached(Address address, SecureChannel channel);

        /** {@code exhausted} means that no address of a cluster has answered, or that a single server has not. */
        void missed(Ending ending, boolean exhausted);

        void alarmed(long era, IntegrityViolationException violation);

        void violated(IntegrityViolationException violation);
    }

    /** Short, because a frozen or cut-off node accepts a connection and never answers, while the next may be fine. */
    private static final long FIRST_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long MAX_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    /** How long a node that did not answer is skipped, even if other nodes redirect to it. */
    private static final long SKIP_NANOS = TimeUnit.SECONDS.toNanos(3);

    private static final long UNUSED_ATTEMPT_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final ClientContext context;
    private final int shard;
    private final FinalityTracker tracker;
    private final Network network;
    private final Listener listener;
    private final Map<Address, Long> skippedUntil = new HashMap<>();

    private @Nullable Attempt attempt;
    private @Nullable Address hint;
    private long attempts;
    private int next;
    private int untilPause;
    private int lostInARow;
    private long dialAt;
    private long pauseNanos;

    LeaderFinder(ClientContext context, int shard, FinalityTracker tracker, Network network, Listener listener) {
        this.context = context;
        this.shard = shard;
        this.tracker = tracker;
        this.network = network;
        this.listener = listener;
        this.next = shard;
        this.dialAt = network.nanos();
    }

    /** Begins an attempt if one is due. It skips {@code inUse}, where a new channel would replace the open one. */
    void dial(Optional<Address> inUse) {
        long now = network.nanos();
        if (attempt != null && now - attempt.deadline > 0) {
            if (context.contact().isReplicated()) {
                skippedUntil.put(attempt.address, now + SKIP_NANOS);
            }
            attempt.ended(new Ending(attempt.address + " did not answer", Ending.Kind.TURNED_AWAY));
        }
        if (attempt != null || now - dialAt < 0) {
            return;
        }
        skippedUntil.values().removeIf(until -> now - until >= 0);
        Predicate<Address> worthTrying =
                address -> !inUse.equals(Optional.of(address)) && !skippedUntil.containsKey(address);
        List<Address> addresses = network.addresses();
        Address target = hint != null && mayFollow(hint, addresses) && worthTrying.test(hint) ? hint : null;
        hint = null;
        for (int tried = 0; target == null && tried < addresses.size(); tried++) {
            next = next % addresses.size();
            target = worthTrying.test(addresses.get(next)) ? addresses.get(next) : null;
            next++;
        }
        if (target == null) {
            dialAt = now + MAX_PAUSE_NANOS;
        } else {
            attempt = new Attempt(target, addresses.size());
        }
    }

    /** Without TLS, only the configuration shows that a host belongs to the store, so no other host is followed. */
    private boolean mayFollow(Address pointed, List<Address> addresses) {
        return context.contact().isReplicated()
                && (context.contact().usesTls()
                        || addresses.stream().anyMatch(known -> known.host().equals(pointed.host())));
    }

    /** Notes that an open channel has ended. */
    void lost(Ending ending) {
        hint = ending.elsewhere().orElse(null);
        pause();
    }

    private void pause() {
        pauseNanos = Math.min(MAX_PAUSE_NANOS, 2 * pauseNanos + FIRST_PAUSE_NANOS);
        dialAt = network.nanos() + pauseNanos;
    }

    /** Abandons the current attempt, if any. The next attempt may begin at once. */
    void hangUp() {
        abandonAttempt();
        dialAt = network.nanos();
        lostInARow = 0;
    }

    boolean isDialling() {
        return attempt != null;
    }

    /** For a client that has no call waiting. Gives up an attempt that is long overdue, and returns whether one is left. */
    boolean keepDialling() {
        if (attempt != null && network.nanos() - attempt.deadline > UNUSED_ATTEMPT_NANOS) {
            abandonAttempt();
        }
        return isDialling();
    }

    private void abandonAttempt() {
        if (attempt != null) {
            attempt.channel.close();
            attempt = null;
        }
    }

    private final class Attempt implements SecureChannel.Listener {
        final Address address;
        final SecureChannel channel;
        final long deadline;
        private final int addressCount;

        Attempt(Address address, int addressCount) {
            this.address = address;
            this.addressCount = addressCount;
            // A slow path gets more time with each round that fails.
            long timeout = context.contact().isReplicated()
                    ? FIRST_TIMEOUT_NANOS + 2 * pauseNanos
                    : context.timeout().toNanos();
            this.deadline = network.nanos() + timeout;
            this.channel = new SecureChannel(context, address, shard, ++attempts, tracker, this, network);
        }

        @Override
        public void opened() {
            attempt = null;
            pauseNanos = 0;
            untilPause = 0;
            lostInARow = 0;
            listener.reached(address, channel);
        }

        @Override
        public boolean replied(Reply reply) {
            throw new IllegalStateException("a reply came before the channel was open");
        }

        @Override
        public void dismissed() {
            throw new IllegalStateException("a farewell came before the channel was open");
        }

        @Override
        public void ended(Ending ending) {
            fail();
            hint = ending.elsewhere().orElse(null);
            lostInARow = ending.kind() == Ending.Kind.LOST ? lostInARow + 1 : 0;
            listener.missed(
                    ending, lostInARow >= addressCount || !context.contact().isReplicated());
        }

        @Override
        public void alarmed(long era, IntegrityViolationException violation) {
            fail();
            lostInARow = 0;
            listener.alarmed(era, violation);
        }

        @Override
        public void violated(IntegrityViolationException violation) {
            fail();
            listener.violated(violation);
        }

        private void fail() {
            channel.close();
            attempt = null;
            if (++untilPause >= addressCount) {
                untilPause = 0;
                pause();
            }
        }
    }
}
