package io.tallystick.tests.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Mode;
import io.tallystick.tests.support.Front;
import io.tallystick.tests.support.Resp;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Several gateways on one store. */
class ContentionTest {
    @TempDir
    Path directory;

    @Tag("long")
    @ParameterizedTest
    @CsvSource({"ONLINE,PLAIN", "ONLINE,ENCRYPTED", "DEFERRED,ENCRYPTED"})
    void sixtyFourClientsOnTwoGatewaysCountToSixtyFourThousand(Mode mode, Front.Secrecy secrecy) throws Exception {
        try (var front = new Front(directory, 1, secrecy)) {
            Crowds.assertCounts(List.of(front.gateway(mode), front.gateway(mode)), 1000);
        }
    }

    @Test
    void transfersKeepTheirSumInEveryReading() throws Exception {
        try (var front = new Front(directory, 2, Front.Secrecy.PLAIN)) {
            List<Integer> ports = List.of(front.gateway(Mode.ONLINE), front.gateway(Mode.ONLINE));
            Resp first = front.connect(ports.get(0));
            first.call("HSET", "{b}large", "filler", "x".repeat(20_000), "from", "0");
            first.call("SET", "{b}to", "0");
            Crowds.run(ports, 8, client -> {
                for (int done = 0; done < 25; ) {
                    client.call("WATCH", "{b}to");
                    String balance = client.call("GET", "{b}to").toString();
                    int seen = Integer.parseInt(balance.substring(1));
                    client.send("MULTI\nHGET {b}large from\nHINCRBY {b}large from -1\nSET {b}to " + (seen + 1)
                            + "\nEXEC\n");
                    Object exec = client.read(5).get(4);
                    if (exec instanceof List<?> replies) {
                        assertThat(replies.get(0)).isEqualTo("$" + -seen);
                        done++;
                    }
                }
            });
            assertThat(first.call("GET", "{b}to")).isEqualTo("$200");
        }
    }

    @Test
    void delOfSeveralKeysIsNeverSeenHalfDone() throws Exception {
        try (var front = new Front(directory, 1, Front.Secrecy.PLAIN)) {
            List<Integer> ports = List.of(front.gateway(Mode.ONLINE), front.gateway(Mode.ONLINE));
            Crowds.run(ports, 4, client -> {
                for (int i = 0; i < 200; i++) {
                    if (client.socket.getPort() == ports.get(0)) {
                        client.call("MSET", "a", "1", "b", "1");
                    } else {
                        assertThat(client.call("DEL", "a", "b")).isIn(":0", ":2");
                    }
                }
            });
        }
    }
}
