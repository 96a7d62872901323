package io.tallystick.tests.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.http.HttpFrontEnd;
import io.tallystick.node.Node;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.Http;
import io.tallystick.tests.support.Nodes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A front end whose data key does not open a value. */
@Tag("long")
@Tag("parallel")
class UnreadableValuesTest extends HomeFixture {
    @Test
    void transactionThatWroteIsNotSaidToHaveChangedNothing() throws IOException {
        try (Node node = Nodes.start(home, 1)) {
            Path config = Files.copy(home.clientConfig(), directory.resolve("other.conf"));
            tally.succeed("data-key", "create", pathOf("data.key"));
            tally.succeed("data-key", "create", pathOf("other.key"), "--config", config.toString());
            tally.succeed("put", "secret", "1");
            try (HttpFrontEnd frontEnd = Http.start(config)) {
                var http = new Http(frontEnd);
                String get = "{'op': 'get', 'key': 'secret'}";
                http.post("/v1/transactions", "{'operations': [" + get + "]}").problem(422, "data-key");
                for (boolean receipt : new boolean[] {false, true}) {
                    String put = "{'op': 'put', 'key': 'mark', 'value': '" + receipt + "'}";
                    Http.Answer answer = http.post(
                            "/v1/transactions",
                            "{'receipt': " + receipt + ", 'operations': [" + get + "," + put + "]}");
                    assertThat(http.get("/v1/keys/mark").text()).isEqualTo("" + receipt);
                    answer.problem(504, "outcome-unknown");
                }
            }
        }
    }
}
