package io.tallystick.client;

import static java.util.Objects.requireNonNull;

import io.tallystick.client.receipt.Signed;
import io.tallystick.protocol.Era;
import io.tallystick.protocol.IntegrityException;
import io.tallystick.protocol.Lineage;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.channel.Alarm;
import io.tallystick.protocol.channel.ChannelKeys;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.channel.Goodbye;
import io.tallystick.protocol.channel.Hello;
import io.tallystick.protocol.channel.Message;
import io.tallystick.protocol.channel.Reply;
import io.tallystick.protocol.channel.Wake;
import io.tallystick.protocol.channel.Welcome;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.crypto.KeyExchange;
import io.tallystick.protocol.crypto.PublicKey;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One connection to one shard's verifier: the key exchange, then authenticated frames and replies. It believes nothing
 * that the verifier did not sign or MAC.
 */
final class SecureChannel implements Network.Listener {
    /** Is told what happens on the channel. No call follows any of the last four methods. */
    interface Listener {
        void opened();

        /** Returns whether the frame that the reply answers is now fully answered. */
        boolean replied(Reply reply);

        /** The host says that a range has been written. */
        default void woken(long token) {}

        /** The verifier has closed the channel, and vouches that the unanswered requests have not run. */
        void dismissed();

        void ended(Ending ending);

        /** The verifier has caught its host. */
        void alarmed(long era, IntegrityViolationException violation);

        /** This client has caught the host. */
        void violated(IntegrityViolationException violation);
    }

    /** Why a channel ended, when no integrity violation was detected. */
    record Ending(String reason, Kind kind, Optional<Address> elsewhere) {
        enum Kind {
            /** No server of this store answered, or the connection broke. */
            LOST,
            /** A node answered that it cannot serve the shard just now. */
            TURNED_AWAY,
            /** Connecting again will not help. */
            DENIED
        }

        Ending(String reason, Kind kind) {
            this(reason, kind, Optional.empty());
        }
    }

    private static final byte[] NO_FRAME = new byte[0];

    private final int shard;
    private final Topology topology;
    private final PublicKey shardKey;
    private final FinalityTracker tracker;

    /** As of the hello, since the welcome cannot show what the other channel has made final since. */
    private final HistoryPosition finalElsewhere;

    private final boolean replicated;
    private final int clusterVersion;
    private final KeyExchange exchange;
    private final byte[] hello;
    private final Network.Link link;
    private final ArrayDeque<byte[]> unansweredTags = new ArrayDeque<>();

    private Listener listener;
    private @Nullable ChannelKeys keys;
    /** Set while this channel only waits to see whether an earlier incarnation can still certify. */
    private boolean probing;

    private boolean greeted;

    private long probedEpoch = Long.MAX_VALUE;

    SecureChannel(
            ClientContext context,
            Address address,
            int shard,
            long attempt,
            FinalityTracker tracker,
            Listener listener,
            Network network) {

        this.shard = shard;
        this.topology = context.topology();
        this.shardKey = topology.shards().get(shard);
        this.tracker = tracker;
        this.finalElsewhere = tracker.highestFinalElsewhere();
        this.replicated = context.contact().isReplicated();
        this.clusterVersion = context.cluster().version();
        this.listener = listener;
        this.exchange = new KeyExchange(context.random());
        this.hello = Hello.sign(
                context.key(), context.instance(), attempt, context.cluster(), shard, lastFinal(), exchange.share());
        this.link = network.connect(address, shard, this);
    }

    void passTo(Listener newListener) {
        listener = newListener;
    }

    void send(Buffer frame) {
        byte[] sealed = Frame.authenticate(frame, requireNonNull(keys));
        unansweredTags.add(Frame.tag(sealed));
        link.send(sealed);
    }

    void close() {
        link.close();
    }

    @Override
    public void connected() {
        greeted = true;
        link.send(hello);
    }

    @Override
    public void closed(String reason) {
        String remedy = greeted && keys == null ? "; check that this is the port of a running Tallystick server" : "";
        listener.ended(new Ending(reason + remedy, Ending.Kind.LOST));
    }

    @Override
    public void received(byte[] message) {
        try {
            if (Message.kind(message) == Message.GOODBYE) {
                goodbye(new Goodbye(message));
            } else if (Message.kind(message) == Message.ALARM) {
                alarm(new Alarm(message));
            } else if (keys == null) {
                welcome(message);
            } else if (Message.kind(message) == Message.WAKE) {
                listener.woken(Wake.token(message));
            } else {
                reply(new Reply(message, keys, Objects.requireNonNullElse(unansweredTags.peek(), NO_FRAME)));
            }
        } catch (IntegrityException e) {
            violated(e.violation(), "");
        } catch (MalformedException e) {
            if (keys == null) {
                // Before the key exchange, this is what a wrong port looks like.
                listener.ended(
                        new Ending("the other end is not a Tallystick server; correct the address", Ending.Kind.LOST));
            } else {
                violated(Violation.FORGED_REPLY, "");
            }
        }
    }

    private void reply(Reply reply) {
        if (probing) {
            probed(reply);
        } else if (reply.isFarewell()) {
            listener.dismissed();
        } else if (listener.replied(reply)) {
            unansweredTags.remove();
        }
    }

    /** A deposed leader is fenced and can certify nothing. If an old incarnation can, the counter was rolled back. */
    private void probed(Reply reply) {
        probedEpoch = reply.isNotice() || reply.isFarewell() ? probedEpoch : reply.epoch();
        if (reply.certifiedEpoch() >= probedEpoch) {
            rolledBack(": this client saw record " + lastFinal());
        }
    }

    private void welcome(byte[] message) {
        var welcome = new Welcome(hello, message, shardKey);
        if (!welcome.isOfOrAfter(topology)) {
            // Stops the host from serving a generation that the owner has left behind.
            rolledBack(": this client's cluster file is of generation " + topology.generation()
                    + ", and the server runs one that the owner has replaced");
        } else if (!welcome.accepted() && replicated && welcome.clusterVersion() < clusterVersion) {
            turnedAway(
                    "it has not heard of this client yet, perhaps because it has been deposed; or have the owner run 'tally client sync'");
        } else if (!welcome.accepted()) {
            listener.ended(new Ending(
                    "this client is not in version " + welcome.clusterVersion()
                            + " of the cluster file, so it was revoked or never added; ask the cluster's owner",
                    Ending.Kind.DENIED));
        } else if (tracker.isTwin(welcome)) {
            // Stops one generation's epochs from certifying what its twin said.
            rolledBack(": the server runs another generation "
                    + Era.generation(welcome.lineage().end().era())
                    + " than the one that this client has used; get the cluster file from the owner");
        } else if (replicated && welcome.lineage().end().era() < lastFinal().era()) {
            keys = new ChannelKeys(exchange.agree(welcome.share()), hello, message);
            probing = true;
            send(Frame.start(new Buffer(), Frame.VERIFY));
        } else if (!tracker.isContainedIn(welcome.lineage()) || !finalElsewhere.isIn(welcome.lineage())) {
            // Catches a history that is shorter than one that was final, as when the trust directory went back too.
            rolledBack(whatIsMissing(welcome.lineage()));
        } else if (!tracker.connected(welcome)) {
            turnedAway("an incarnation that has been replaced answered");
        } else {
            keys = new ChannelKeys(exchange.agree(welcome.share()), hello, message);
            listener.opened();
        }
    }

    private void goodbye(Goodbye goodbye) {
        listener.ended(
                new Ending("the server says that " + goodbye.reason(), Ending.Kind.TURNED_AWAY, goodbye.elsewhere()));
    }

    private void turnedAway(String reason) {
        listener.ended(new Ending(reason, Ending.Kind.TURNED_AWAY));
    }

    private void alarm(Alarm alarm) {
        // An alarm from before the shard was recovered, or one that the host made up, says nothing about the data.
        if (alarm.isSignedBy(shardKey) && alarm.era() >= tracker.era()) {
            var statement = new Receipt(new Signed.SignedAlarm(topology.clusterId(), shard, alarm), topology);
            var violation = new IntegrityViolationException(shard, alarm.violation(), alarm.description(), statement);
            listener.alarmed(alarm.era(), violation);
        } else {
            turnedAway("the server sent an alarm that is not this verifier's");
        }
    }

    private String whatIsMissing(Lineage lineage) {
        int generation = Era.generation(lineage.end().era());
        String seen = ": this client saw record " + lastFinal();
        return generation > topology.generation()
                ? seen + ", and the owner has begun generation " + generation
                        + " without it; to accept that, get the new cluster file from the owner"
                : seen;
    }

    private void rolledBack(String detail) {
        violated(Violation.ROLLBACK, detail);
    }

    private Position lastFinal() {
        return tracker.highestFinal().max(finalElsewhere).position();
    }

    private void violated(Violation violation, String detail) {
        listener.violated(
                new IntegrityViolationException(shard, violation.name(), violation.description() + detail, null));
    }
}
