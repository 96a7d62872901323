package io.tallystick.tests.lying;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tallystick.client.Mode;
import io.tallystick.client.Tallystick;
import io.tallystick.http.HttpFrontEnd;
import io.tallystick.http.HttpOptions;
import io.tallystick.tests.support.Front;
import io.tallystick.tests.support.Http;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A host that lies gets a violation through the HTTP front end, and never a value. */
class HttpLiesTest {
    @TempDir
    Path directory;

    private SocketHost host;
    private HttpFrontEnd frontEnd;
    private Http http;

    private void start(Front.Secrecy secrecy) throws IOException {
        host = new SocketHost(directory, secrecy);
        // The front end must override this mode.
        Tallystick.Builder deferred = Tallystick.builder(host.config).mode(Mode.DEFERRED);
        frontEnd = Http.start(deferred, "jdbc:tally:" + host.config, HttpOptions.USUAL_PATIENCE);
        http = new Http(frontEnd);
        http.put("/v1/keys/balance", "stale").expect(204);
        host.remember();
        http.put("/v1/keys/balance", "fresh").expect(204);
        http.put("/v1/keys/bill", "due").expect(204);
    }

    @AfterEach
    void stop() throws IOException {
        frontEnd.close();
        host.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            OLD_VALUE | PLAIN     | /v1/keys/balance          |
            OLD_VALUE | ENCRYPTED | /v1/keys/balance          |
            OLD_CELL  | PLAIN     | /v1/scan?prefix=b         |
            OLD_CELL  | PLAIN     | /v1/count                 |
            OLD_VALUE | PLAIN     | /v1/receipts/get/balance  |
            OLD_VALUE | ENCRYPTED | /v1/transactions          | {'operations': [{'op': 'get', 'key': 'balance'}]}
            OLD_VALUE | PLAIN     | /v1/transactions          | {'compares': [{'if': 'value', 'key': 'balance', 'value': 'fresh'}]}
            """)
    void lieIsAViolationWithItsAlarm(SocketHost.Lie lie, Front.Secrecy secrecy, String target, String body)
            throws IOException {
        start(secrecy);
        host.tell(lie, "balance"::equals);
        Http.Answer answer = body == null ? http.get(target) : http.post(target, body);
        JsonNode problem = answer.problem(502, "integrity-violation");
        assertThat(answer.text()).doesNotContain("stale", "fresh");
        assertThat(answer.headers().firstValue("ETag")).isEmpty();
        assertThat(problem.at("/alarm/kind").asText()).isEqualTo("alarm");
        assertThat(problem.at("/alarm/violation")).isEqualTo(problem.get("violation"));
        http.get("/v1/keys/bill").problem(502, "integrity-violation");
        http.put("/v1/keys/bill", "paid").problem(502, "integrity-violation");
    }

    @Test
    void lieThatACrashHidesIsNeverShown() throws IOException {
        start(Front.Secrecy.PLAIN);
        host.stall();
        var told = new CompletableFuture<Void>();
        host.tell(SocketHost.Lie.OLD_VALUE, key -> key.equals("balance") && told.complete(null));
        var asked = CompletableFuture.supplyAsync(() -> http.get("/v1/keys/balance"));
        told.join();
        host.crash();
        Http.Answer answer = asked.join();
        answer.problem(503, "unavailable");
        assertThat(answer.text()).doesNotContain("stale");
        assertThat(http.get("/v1/keys/balance").text()).isEqualTo("fresh");
    }

    @Test
    void lieAboutARowIsAViolation() throws IOException {
        start(Front.Secrecy.PLAIN);
        http.sql("CREATE TABLE t (name TEXT PRIMARY KEY, note TEXT)").json();
        http.sql("INSERT INTO t VALUES (?, ?)", "'ann'", "'stale'").json();
        host.remember();
        http.sql("UPDATE t SET note = ?", "'fresh'").json();
        host.tell(SocketHost.Lie.OLD_VALUE, key -> key.startsWith("sql:") && key.endsWith("ann\0\1"));
        Http.Answer answer = http.sql("SELECT note FROM t");
        assertThat(answer.problem(502, "integrity-violation").get("sqlstate").asText())
                .isEqualTo("XX001");
        assertThat(answer.text()).doesNotContain("stale");
    }
}
