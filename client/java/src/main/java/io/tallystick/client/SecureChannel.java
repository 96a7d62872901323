package io.tallystick.client;

import static java.util.Objects.requireNonNull;

import io.tallystick.protocol.Era;
import io.tallystick.protocol.IntegrityException;
import io.tallystick.protocol.Lineage;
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
import io.tallystick.protocol.channel.Welcome;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.crypto.KeyExchange;
import io.tallystick.protocol.crypto.PublicKey;
import java.util.ArrayDeque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One connection to one shard's verifier: the key exchange, then authenticated frames and replies. It believes nothing
 * that the verifier did not sign or MAC.
 */
final class SecureChannel implements Network.Listener {
    /** Hears what happens on the channel. After {@link #ended} or {@link #violated} it hears no more. */
    interface Owner {
        void opened();

        /** Returns whether the frame that the reply answers is now fully answered. */
        boolean replied(Reply reply);

        /** {@code denied} says that connecting again will not help. */
        void ended(String reason, boolean denied);

        void violated(IntegrityViolationException violation);
    }

    private static final byte[] NO_FRAME = new byte[0];

    private final int shard;
    private final Topology topology;
    private final PublicKey shardKey;
    private final Ledger ledger;
    private final Owner owner;
    private final KeyExchange exchange;
    private final byte[] hello;
    private final Network.Link link;
    private final ArrayDeque<byte[]> unansweredTags = new ArrayDeque<>();

    private @Nullable ChannelKeys keys;

    SecureChannel(Identity identity, int shard, long attempt, Ledger ledger, Owner owner, Network network) {

        this.shard = shard;
        this.topology = identity.topology();
        this.shardKey = topology.shards().get(shard);
        this.ledger = ledger;
        this.owner = owner;
        this.exchange = new KeyExchange(identity.random());
        this.hello = Hello.sign(
                identity.key(),
                identity.instance(),
                attempt,
                identity.cluster(),
                shard,
                ledger.highestFinal(),
                exchange.share());
        this.link = network.connect(shard, this);
    }

    boolean isOpen() {
        return keys != null;
    }

    void send(Buffer frame) {
        byte[] sealed = Frame.seal(frame, requireNonNull(keys));
        unansweredTags.add(Frame.tag(sealed));
        link.send(sealed);
    }

    void close() {
        link.close();
    }

    @Override
    public void connected() {
        link.send(hello);
    }

    @Override
    public void closed(String reason) {
        owner.ended(reason, false);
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
            } else if (owner.replied(
                    new Reply(message, keys, Objects.requireNonNullElse(unansweredTags.peek(), NO_FRAME)))) {
                unansweredTags.remove();
            }
        } catch (IntegrityException e) {
            violated(e.violation(), "");
        } catch (MalformedException e) {
            if (keys == null) {
                // Before the key exchange, this is what a wrong port looks like.
                owner.ended("the other end is not a Tallystick server; correct the address", false);
            } else {
                violated(Violation.FORGED_REPLY, "");
            }
        }
    }

    private void welcome(byte[] message) {
        var welcome = new Welcome(hello, message, shardKey);
        if (!welcome.isOfOrAfter(topology)) {
            // Stops the host from serving a generation that the owner has left behind.
            violated(
                    Violation.ROLLBACK,
                    ": this client's cluster file is of generation " + topology.generation()
                            + ", and the server runs one that the owner has replaced");
        } else if (!welcome.accepted()) {
            owner.ended(
                    "this client is not in version " + welcome.clusterVersion()
                            + " of the cluster file, so it was revoked or never added; ask the cluster's owner",
                    true);
        } else if (!ledger.isContainedIn(welcome.lineage())) {
            // Catches a history that is shorter than one that was final, as when the trust directory went back too.
            violated(Violation.ROLLBACK, whatIsMissing(welcome.lineage()));
        } else if (!ledger.connected(welcome.lineage())) {
            owner.ended("an incarnation that has been replaced answered", false);
        } else {
            keys = new ChannelKeys(exchange.agree(welcome.share()), hello, message);
            owner.opened();
        }
    }

    private void goodbye(Goodbye goodbye) {
        owner.ended("the server says that " + goodbye.reason(), false);
    }

    private void alarm(Alarm alarm) {
        // An alarm from before the shard was recovered, or one that the host made up, says nothing about the data.
        if (alarm.isSignedBy(shardKey) && alarm.era() >= ledger.era()) {
            owner.violated(new IntegrityViolationException(shard, alarm.violation(), alarm.description()));
        } else {
            owner.ended("the server sent an alarm that is not this verifier's", false);
        }
    }

    private String whatIsMissing(Lineage lineage) {
        int generation = Era.generation(lineage.end().era());
        String seen = ": this client saw record " + ledger.highestFinal();
        return generation > topology.generation()
                ? seen + ", and the owner has begun generation " + generation
                        + " without it; to accept that, get the new cluster file from the owner"
                : seen;
    }

    private void violated(Violation violation, String detail) {
        owner.violated(new IntegrityViolationException(shard, violation.name(), violation.description() + detail));
    }
}
