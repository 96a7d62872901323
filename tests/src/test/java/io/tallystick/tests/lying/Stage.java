package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.tallystick.client.Entry;
import io.tallystick.client.IntegrityViolationException;
import io.tallystick.client.Mode;
import io.tallystick.client.Result;
import io.tallystick.client.SimulatedNetwork;
import io.tallystick.client.Tallystick;
import io.tallystick.client.UnconfirmedException;
import io.tallystick.client.Version;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.channel.Alarm;
import io.tallystick.protocol.channel.Hello;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.ClientEntry;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.Contact;
import io.tallystick.protocol.cluster.DataKeyName;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.protocol.crypto.SigningKey;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.tests.lying.ScriptedHost.Answered;
import io.tallystick.tests.lying.ScriptedHost.Caught;
import io.tallystick.tests.support.Scheduler;
import io.tallystick.tests.support.TestCluster;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.BeforeEach;

/** A real client and a real verifier, with a {@link ScriptedHost} between them. Most lying-host tests start here. */
abstract class Stage {
    /** A client's connection, as the host sees it. */
    final class Line implements SimulatedNetwork.Wire {
        final int channel = lines.size();
        final SimulatedNetwork.Wire toClient;
        final ArrayDeque<byte[]> frames = new ArrayDeque<>();
        final ScriptedHost at = host;
        byte[] hello;
        byte[] welcome;
        boolean open;

        Line(SimulatedNetwork.Wire toClient) {
            this.toClient = toClient;
        }

        @Override
        public void send(byte[] message) {
            if (hello != null) {
                frames.add(message);
                return;
            }
            hello = message;
            Answered answer = at.open(channel, hello);
            open = answer.done();
            welcome = answer.bytes();
            toClient.send(tamperWithWelcome.apply(welcome));
        }

        @Override
        public void close() {}

        PublicKey client() {
            return new Hello(hello).client();
        }
    }

    final Scheduler scheduler = new Scheduler();
    final List<Line> lines = new ArrayList<>();
    TestCluster cluster;
    ScriptedHost host;
    Tallystick client;
    UnaryOperator<byte[]> tamperWithWelcome = UnaryOperator.identity();

    @BeforeEach
    void createShard() {
        setUp(new TestCluster(1, 1, 1));
    }

    void setUp(TestCluster newCluster) {
        cluster = newCluster;
        newHost().create();
        client = connect(cluster.admin, Mode.DEFERRED);
    }

    Tallystick connect(SigningKey key, Mode mode) {
        return connect(cluster.config(key), mode);
    }

    Tallystick connect(ClientConfig config, Mode mode) {
        return connect(config, Tallystick.builder(Path.of("unused")).mode(mode));
    }

    Tallystick connect(ClusterFile file, Path stateFile) {
        var settings = Tallystick.builder(Path.of("unused")).mode(Mode.DEFERRED);
        return connect(configUnder(file, cluster.admin), settings.stateFile(stateFile));
    }

    Tallystick connectWithDataKey(Path keyFile) {
        return connect(cluster.config(cluster.admin).with(new DataKeyName(keyFile.toString(), "")), Mode.DEFERRED);
    }

    private Tallystick connect(ClientConfig config, Tallystick.Builder settings) {
        return SimulatedNetwork.client(
                config,
                settings,
                scheduler,
                address -> (shard, toClient) -> {
                    host = hostOf(shard);
                    lines.add(new Line(toClient));
                    return newestLine();
                },
                () -> 0,
                cluster.random);
    }

    static ClientConfig configUnder(ClusterFile file, SigningKey key) {
        return new ClientConfig(key, Contact.plain("simulated", 0), file);
    }

    /** The owner's next cluster file, of the same generation. */
    ClusterFile secondFile(List<ClientEntry> clients) {
        return ClusterFile.sign(cluster.owner, 2, cluster.file.topology(), clients);
    }

    /** The host that takes a new connection. A test of several shards overrides this. */
    ScriptedHost hostOf(int shard) {
        return host;
    }

    /** Replaces the host with one whose verifier has not started. */
    ScriptedHost newHost() {
        host = new ScriptedHost(cluster, 0);
        return host;
    }

    Line newestLine() {
        return lines.get(lines.size() - 1);
    }

    /** The newest connection, once the client has done all that is due. */
    Line line() {
        scheduler.runDue();
        return newestLine();
    }

    Optional<Line> lineWithAFrame() {
        return lines.stream().filter(line -> !line.frames.isEmpty()).findFirst();
    }

    /** Makes this line the one that is served, by its own host. */
    void turnTo(Line line) {
        lines.remove(line);
        lines.add(line);
        host = line.at;
    }

    byte[] takeFrame() {
        scheduler.runDue();
        scheduler.runUntil(() -> !lines.isEmpty() && !newestLine().frames.isEmpty());
        return line().frames.remove();
    }

    boolean admit(byte[] frame) {
        int channel = line().channel;
        return host.admit(channel, frame);
    }

    /** Admits the client's next frame, and starts a reply to it. */
    void serveFrame() {
        byte[] frame = takeFrame();
        int channel = line().channel;
        host.serveFrame(channel, frame);
    }

    /** Takes a call as far as its first step. */
    <T> CompletableFuture<T> begin(CompletableFuture<T> call) {
        serveFrame();
        host.begin(line().client());
        return call;
    }

    /** Runs the client's next frame honestly, and returns the reply without sending it. */
    byte[] runFrame() {
        serveFrame();
        host.runRequests(line().client());
        byte[] reply = host.reply();
        host.commit();
        return reply;
    }

    void deliver(byte[] message) {
        line().toClient.send(message);
        scheduler.runDue();
    }

    <T> T honestly(CompletableFuture<T> call) {
        deliver(runFrame());
        return scheduler.await(call);
    }

    /** Answers the client's next frame honestly, and makes the answer final. */
    void answerAndCertify() {
        deliver(runFrame());
        certify();
    }

    /** Answers a call of one request with whatever steps {@code steps} takes. */
    <T> T answer(CompletableFuture<T> call, Runnable steps) {
        var unused = begin(call);
        steps.run();
        deliver(host.reply());
        host.commit();
        return scheduler.await(call);
    }

    Result<Version> put(String key, String value) {
        return honestly(putAsync(key, value));
    }

    Result<Version> putAndCertify(String key, String value) {
        Result<Version> write = put(key, value);
        certify();
        return write;
    }

    CompletableFuture<Result<Version>> putAsync(String key, String value) {
        return client.putAsync(bytes(key), bytes(value));
    }

    CompletableFuture<Result<Optional<Entry>>> get(String key) {
        return client.getAsync(bytes(key));
    }

    String readText(String key) {
        return text(honestly(get(key)));
    }

    Entry readEntry(String key) {
        return honestly(get(key)).value().orElseThrow();
    }

    void notifyClient() {
        deliver(host.notice(line().channel));
    }

    /** Closes the newest channel, and returns the farewell without sending it. */
    byte[] dismiss() {
        host.tell(Instruction.DISMISS).u16(line().channel);
        return host.done();
    }

    void certify() {
        host.certify();
        notifyClient();
    }

    /** Crashes the host, which starts again from these records. */
    void restart(List<byte[]> records) {
        host = new ScriptedHost(cluster, 0).recover(List.copyOf(records));
        host.certify();
        reconnect();
    }

    /** Restarts the endorsers from these states. Earlier states roll the counter back. */
    void restartEndorsers(List<byte[]> states) {
        for (int i = 0; i < states.size(); i++) {
            cluster.endorserStates.set(i, states.get(i));
            cluster.endorsers.set(i, cluster.restartEndorser(i));
        }
    }

    void reconnect() {
        line().toClient.close();
        scheduler.advance(Duration.ofSeconds(1));
    }

    /** Tells a lie, ends the batch, and expects this alarm. The host passes the alarm on to the client. */
    Alarm assertCaught(Violation expected, Runnable lie) {
        Caught caught = assertThrows(Caught.class, () -> {
            lie.run();
            host.flush();
        });
        assertThat(caught.alarm.violation()).as(caught.getMessage()).isEqualTo(expected.name());
        if (!lines.isEmpty()) {
            deliver(caught.alarm.message());
        }
        return caught.alarm;
    }

    Alarm assertOutOfTurn(Runnable lie) {
        return assertCaught(Violation.OUT_OF_TURN, lie);
    }

    void assertMalformed(Runnable lie) {
        assertCaught(Violation.MALFORMED_BATCH, lie);
    }

    /** Expects this alarm when a new host starts from these records. */
    Alarm assertRefused(Violation why, List<byte[]> records) {
        return assertCaught(why, () -> newHost().recover(records));
    }

    void assertNeverFinal(Result<?> result, Violation why) {
        assertThat(result.isFinal()).isFalse();
        assertViolation(result.whenFinal(), why);
        assertViolation(client.verifyAsync(), why);
    }

    void assertViolation(CompletableFuture<?> call, Violation why) {
        var failure = assertThrows(IntegrityViolationException.class, () -> scheduler.await(call));
        assertThat(failure.code()).isEqualTo(why.name());
    }

    AbstractThrowableAssert<?, ?> assertFails(CompletableFuture<?> call, Class<? extends RuntimeException> how) {
        return assertThatThrownBy(() -> scheduler.await(call)).isInstanceOf(how);
    }

    AbstractThrowableAssert<?, ?> assertUnconfirmed(CompletableFuture<?> call, boolean writeLost) {
        var failure = assertThrows(UnconfirmedException.class, () -> scheduler.await(call));
        assertThat(failure.isWriteLost()).isEqualTo(writeLost);
        return assertThat(failure);
    }

    /** A copy in which one bit of this byte differs. */
    static byte[] flipped(byte[] original, int at) {
        byte[] changed = original.clone();
        changed[at] ^= 1;
        return changed;
    }

    static String text(Result<Optional<Entry>> result) {
        return result.value().map(Entry::text).orElse("absent");
    }
}
