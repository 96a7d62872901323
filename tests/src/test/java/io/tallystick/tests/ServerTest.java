package io.tallystick.tests;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Mode;
import io.tallystick.client.Tallystick;
import io.tallystick.node.home.Home;
import io.tallystick.node.lifecycle.Resources;
import io.tallystick.owner.Secrets;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.channel.Message;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.crypto.Hmac;
import io.tallystick.protocol.request.Op;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Nodes;
import io.tallystick.tests.support.RawClient;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rude clients against a server process with a 320 MiB heap. After each, a polite client must be unaffected. */
@Tag("long")
class ServerTest {
    private static Home home;
    private static JavaProcess server;
    private static Tallystick polite;

    @BeforeAll
    static void serve(@TempDir Path directory) throws Exception {
        home = new Home(directory.resolve("home"));
        server = JavaProcess.tallyForLoad(home, "serve", "--port", "0", "--shards", "1")
                .awaitOutput("ready");
        polite = Nodes.client(home, Mode.DEFERRED);
        polite.put(bytes("large"), new byte[Limits.VALUE_BYTES]);
    }

    @AfterEach
    void politeClientIsUnaffected() throws IOException {
        polite.put("polite", "yes");
        polite.verify();
        // In the process placement the server also warns that it can read the secrets.
        assertThat(server.output().lines().filter(line -> !line.contains("The server can read")))
                .as("the server's output")
                .satisfiesExactly(
                        line -> assertThat(line).contains("a new, empty one has been made"),
                        line -> assertThat(line).startsWith("ready"));
    }

    @AfterAll
    static void stop() throws InterruptedException {
        try (JavaProcess stopping = server) {
            polite.close();
            assertThat(stopping.terminate()).isZero();
        }
    }

    @Test
    void strangerIsToldSoAndCutOff() throws IOException {
        try (var http = new RawClient(home);
                var garbage = new RawClient(home)) {
            http.write(bytes("GET / HTTP/1.1\r\n\r\n"));
            assertThat(http.goodbye()).contains("not a Tallystick hello");
            garbage.send(new byte[] {Message.HELLO, 0, 9});
            assertThat(garbage.goodbye()).contains("protocol 9");
        }
    }

    @Test
    void replayedHelloDoesNotDisturbItsClient() throws IOException {
        try (RawClient first = new RawClient(home).open();
                var eavesdropper = new RawClient(home)) {
            eavesdropper.send(first.hello());
            assertThat(eavesdropper.goodbye()).contains("still open");
            first.send(first.frame(List.of()));
            assertThat(Message.kind(first.receive())).isEqualTo(Message.REPLY);
        }
    }

    @Test
    void oversizedMessageIsRefusedBeforeItIsRead() throws IOException {
        try (RawClient rude = new RawClient(home).open()) {
            rude.write(new Buffer().i32(Integer.MAX_VALUE).toArray());
            assertThat(rude.goodbye()).contains("16 MiB");
        }
    }

    @Test
    void forgedFrameChangesNothing() throws IOException {
        try (RawClient rude = new RawClient(home).open()) {
            byte[] frame = rude.frame(List.of(Op.PUT.request(bytes("forged"), bytes("1"))));
            frame[frame.length - Hmac.TAG_BYTES - 1] = '9';
            rude.send(frame);
            assertThat(rude.goodbye()).contains("forged");
        }
        assertThat(polite.get("forged").value()).isEmpty();
    }

    @Test
    void replayedFrameChangesNothing() throws IOException {
        try (RawClient rude = new RawClient(home).open()) {
            byte[] frame = rude.frame(List.of(Op.PUT.request(bytes("replayed"), bytes("old"))));
            rude.send(frame);
            rude.receive();
            polite.put("replayed", "new");
            rude.send(frame);
            assertThat(rude.goodbye()).contains("repeated");
        }
        assertThat(polite.get("replayed").value().orElseThrow().text()).isEqualTo("new");
    }

    @Test
    void silentConnectionsGiveWayToClients() throws IOException {
        Address address = Secrets.readClientConfig(home).contact().addresses().get(0);
        try (var silent = new Resources();
                RawClient earlier = new RawClient(home).open()) {
            for (int i = 0; i < 4200; i++) {
                silent.add(new Socket(address.host(), address.port()));
            }
            try (RawClient later = new RawClient(home).open()) {
                for (RawClient client : List.of(earlier, later)) {
                    client.send(client.frame(List.of()));
                    assertThat(Message.kind(client.receive())).isEqualTo(Message.REPLY);
                }
            }
        }
    }

    /** Each client asks for 4 GiB of replies. */
    @Test
    void clientsThatDoNotReadTheirRepliesCostBoundedMemory() throws IOException {
        try (var deaf = new Resources()) {
            for (int i = 0; i < 100; i++) {
                RawClient client = deaf.add(new RawClient(home).open());
                client.send(client.frame(Collections.nCopies(4096, Op.GET.request(bytes("large")))));
            }
            for (int i = 0; i < 200; i++) {
                assertThat(polite.get("large").value()).isPresent();
            }
        }
    }

    @Test
    void slowReaderGetsEveryReplyInTheEnd() throws IOException {
        try (RawClient slow = new RawClient(home).open()) {
            slow.send(slow.frame(Collections.nCopies(1000, Op.GET.request(bytes("large")))));
            polite.put("meanwhile", "served");
            for (int replies = 0; replies < 1000; ) {
                replies += slow.receive().length > Limits.VALUE_BYTES ? 1 : 0;
            }
        }
    }

    /** Together they send 1.5 GiB, as fast as the server will take it, and read nothing until they are done. */
    @Test
    void floodingClientsCostBoundedMemory() throws Exception {
        byte[] compare = Op.IF_VALUE.request(bytes("absent"), new byte[Limits.VALUE_BYTES]);
        var transaction = new Buffer();
        for (int i = 0; i < 15; i++) {
            transaction.raw(compare);
        }
        List<byte[]> requests = List.of(transaction.toArray());
        Callable<Integer> flood = () -> {
            try (RawClient rude = new RawClient(home).open()) {
                for (int i = 0; i < 4; i++) {
                    rude.send(rude.frame(requests));
                }
                return Message.kind(rude.receive());
            }
        };
        ExecutorService pool = Executors.newFixedThreadPool(25);
        try {
            for (Future<Integer> done : pool.invokeAll(Collections.nCopies(25, flood))) {
                assertThat(done.get()).isEqualTo(Message.REPLY);
            }
        } finally {
            pool.shutdown();
        }
    }
}
