package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tallystick.client.Entry;
import io.tallystick.client.IntegrityViolationException;
import io.tallystick.client.Mode;
import io.tallystick.client.Result;
import io.tallystick.client.SimulatedNetwork;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Version;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.channel.Alarm;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.channel.Hello;
import io.tallystick.protocol.cluster.ClientConfig;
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
import org.junit.jupiter.api.BeforeEach;

/** A real client and a real verifier, with a {@link ScriptedHost} between them. Every lying-host test starts here. */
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
            at.tell(Instruction.OPEN).u16(channel).sized(hello);
            Answered answer = at.flush();
            open = answer.done();
            welcome = answer.bytes();
            toClient.send(tamperWithWelcome.apply(welcome));
        }

        @Override
        public void close() {}

        int client() {
            return at.state.cluster().indexOf(new Hello(hello).client());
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
        host = new ScriptedHost(cluster, 0).create();
        client = connect(cluster.admin, Mode.DEFERRED);
    }

    Tallystick connect(SigningKey key, Mode mode) {
        return connect(cluster.config(key), mode);
    }

    Tallystick connect(ClientConfig config, Mode mode) {
        return connect(config, Tallystick.builder(Path.of("unused")).mode(mode));
    }

    Tallystick connect(ClientConfig config, Tallystick.Builder settings) {
        return SimulatedNetwork.client(
                config,
                settings,
                scheduler,
                address -> (shard, toClient) -> {
                    lines.add(new Line(toClient));
                    return lines.get(lines.size() - 1);
                },
                () -> 0,
                cluster.random);
    }

    /** The newest connection. */
    Line line() {
        scheduler.runDue();
        return lines.get(lines.size() - 1);
    }

    /** Makes this line the one that is served, by its own host. */
    void turnTo(Line line) {
        lines.remove(line);
        lines.add(line);
        host = line.at;
    }

    byte[] takeFrame() {
        scheduler.runDue();
        scheduler.runUntil(
                () -> !lines.isEmpty() && !lines.get(lines.size() - 1).frames.isEmpty());
        return line().frames.remove();
    }

    boolean admit(byte[] frame) {
        int channel = line().channel;
        host.tell(Instruction.ADMIT).u16(channel).sized(frame);
        return host.flush().done();
    }

    /** Admits the client's next frame, and starts a reply to it. */
    void serveFrame() {
        byte[] frame = takeFrame();
        assertThat(admit(frame)).isTrue();
        host.serve(line().channel, Frame.requests(frame));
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
        while (host.hasRequest()) {
            host.begin(line().client());
            host.finishRequest();
        }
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

    /** Answers a call of one request with whatever steps {@code steps} takes. */
    <T> T answer(CompletableFuture<T> call, Runnable steps) {
        var unused = begin(call);
        steps.run();
        deliver(host.reply());
        host.commit();
        return scheduler.await(call);
    }

    Result<Version> put(String key, String value) {
        return honestly(client.putAsync(bytes(key), bytes(value)));
    }

    CompletableFuture<Result<Optional<Entry>>> get(String key) {
        return client.getAsync(bytes(key));
    }

    void notifyClient() {
        host.tell(Instruction.NOTIFY).u16(line().channel);
        deliver(host.done());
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

    void reconnect() {
        line().toClient.close();
        scheduler.advance(Duration.ofSeconds(1));
    }

    /** Tells a lie, ends the batch, and expects this alarm. The host passes the alarm on to the client. */
    Alarm assertCaught(Violation expected, Runnable lie) {
        Caught caught = catchThrowableOfType(Caught.class, () -> {
            lie.run();
            host.flush();
        });
        assertThat(caught).as("the alarm").isNotNull();
        assertThat(caught.alarm.violation()).as(caught.getMessage()).isEqualTo(expected.name());
        if (!lines.isEmpty()) {
            deliver(caught.alarm.message());
        }
        return caught.alarm;
    }

    void assertNeverFinal(Result<?> result, Violation why) {
        assertThat(result.isFinal()).isFalse();
        assertViolation(result.whenFinal(), why);
        assertViolation(client.verifyAsync(), why);
    }

    void assertViolation(CompletableFuture<?> call, Violation why) {
        assertThatThrownBy(() -> scheduler.await(call))
                .isInstanceOfSatisfying(
                        IntegrityViolationException.class,
                        e -> assertThat(e.code()).isEqualTo(why.name()));
    }

    static String text(Result<Optional<Entry>> result) {
        return result.value().map(Entry::text).orElse("absent");
    }
}
