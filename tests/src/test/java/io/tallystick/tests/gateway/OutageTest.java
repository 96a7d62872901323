package io.tallystick.tests.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Mode;
import io.tallystick.client.Tallystick;
import io.tallystick.node.Node;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.channel.Hello;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.redis.Gateway;
import io.tallystick.redis.GatewayOptions;
import io.tallystick.tests.support.Eventually;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.Nodes;
import io.tallystick.tests.support.Proxy;
import io.tallystick.tests.support.Resp;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A gateway during an outage of its store. Calls time out after an hour, so no test can pass by waiting for one. */
@Tag("long")
class OutageTest extends HomeFixture {
    private Gateway start(Address server, Mode mode) throws IOException {
        return Gateway.start(new GatewayOptions(
                () -> Tallystick.builder(home.clientConfig())
                        .address(server.host(), server.port())
                        .timeout(Duration.ofHours(1)),
                mode,
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                Optional.empty(),
                Optional.empty(),
                Clock.systemUTC()));
    }

    private static Proxy proxyTo(Node node) throws IOException {
        return new Proxy(new Address("127.0.0.1", node.address().getPort()));
    }

    @Test
    void deadShardHoldsUpOnlyItsOwnCommands() throws Exception {
        var stuck = new ArrayList<Resp>();
        try (Node node = Nodes.start(home, 2);
                var proxy = proxyTo(node);
                Tallystick direct = Nodes.client(home, Mode.ONLINE);
                Gateway gateway = start(proxy.address(), Mode.ONLINE);
                var healthy = new Resp(gateway.address().getPort())) {
            // From now on, every hello for shard 1 is spoilt on its way.
            proxy.forgeOpenings(first -> {
                int length = Bytes.i32(first, 0);
                if (new Hello(Arrays.copyOfRange(first, Integer.BYTES, Integer.BYTES + length)).shard() == 1) {
                    Arrays.fill(first, (byte) 0);
                }
            });
            proxy.reset();

            String value = "v".repeat(1_000_000);
            for (int i = 0; i < 80; i++) {
                stuck.add(new Resp(gateway.address().getPort()));
                stuck.get(i).send(Resp.encode(List.of("SET", keyOn(direct, 1), value)));
            }
            Eventually.holds(
                    "a command has been turned away", () -> answered(stuck).isPresent());
            assertThat(answered(stuck).orElseThrow().read()).asString().startsWith("-TRYAGAIN");
            assertThat(healthy.call("SET", keyOn(direct, 0), value)).isEqualTo("+OK");
        } finally {
            for (Resp connection : stuck) {
                connection.close();
            }
        }
    }

    /** The first of the connections that has a reply to read. */
    private static Optional<Resp> answered(List<Resp> connections) throws IOException {
        for (Resp connection : connections) {
            if (connection.socket.getInputStream().available() > 0) {
                return Optional.of(connection);
            }
        }
        return Optional.empty();
    }

    @Test
    void stopsWithoutWaitingForAServerThatHasGone() throws Exception {
        try (Node node = Nodes.start(home, 1, Duration.ofMinutes(10));
                var proxy = proxyTo(node)) {
            Gateway gateway = start(proxy.address(), Mode.DEFERRED);
            try (var connection = new Resp(gateway.address().getPort())) {
                assertThat(connection.call("SET", "alice", "100")).isEqualTo("+OK");
                proxy.cut(true);
            }
            assertThat(CompletableFuture.runAsync(gateway::close)).succeedsWithin(Duration.ofMinutes(2));
        }
    }

    private static String keyOn(Tallystick client, int shard) {
        return IntStream.range(0, 100)
                .mapToObj(n -> "{" + n + "}")
                .filter(key -> client.shardOf(key.getBytes(UTF_8)) == shard)
                .findFirst()
                .orElseThrow();
    }
}
