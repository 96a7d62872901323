package io.tallystick.tests.lying;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.http.HttpFrontEnd;
import io.tallystick.protocol.cell.Space;
import io.tallystick.tests.support.Front;
import io.tallystick.tests.support.Http;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A lie in the middle of a watch's stream is never an event. This host sends no wake-ups, so each test waits for a poll. */
@Tag("long")
@Tag("parallel")
class HttpWatchLiesTest {
    private static final String QUERY = "prefix=b&after=earliest";

    /** What the host does to the second change. */
    enum Tampering {
        FALSE_VALUE(SocketHost.Lie.OLD_VALUE, "balance"),
        HIDDEN(SocketHost.Lie.OLD_PROOF, ScriptedHost.prefixOf(Space.FEED));

        private final SocketHost.Lie lie;
        private final String prefix;

        Tampering(SocketHost.Lie lie, String prefix) {
            this.lie = lie;
            this.prefix = prefix;
        }
    }

    @TempDir
    Path directory;

    private SocketHost host;
    private HttpFrontEnd frontEnd;
    private Http http;
    private Http.Events events;
    private Http.Event first;

    @BeforeEach
    void watchTheFirstChange() throws IOException {
        host = new SocketHost(directory, Front.Secrecy.PLAIN);
        host.keep("b");
        frontEnd = Http.start(host.config);
        http = new Http(frontEnd);
        http.put("/v1/keys/balance", "stale").expect(204);
        events = http.watch(QUERY);
        events.next("ready");
        first = events.next("change");
        host.remember();
    }

    @AfterEach
    void stop() throws IOException {
        events.close();
        frontEnd.close();
        host.close();
    }

    /** Makes the second change. The action runs just before the host lies about it. */
    private void changeAndLie(Tampering tampering, Runnable action) {
        int logged = host.logLength();
        host.tell(tampering.lie, key -> {
            boolean due = key.startsWith(tampering.prefix) && host.logLength() > logged;
            if (due) {
                action.run();
            }
            return due;
        });
        http.put("/v1/keys/balance", "fresh").expect(204);
    }

    @ParameterizedTest
    @EnumSource
    void lieEndsTheStreamWithAViolation(Tampering tampering) throws IOException {
        changeAndLie(tampering, () -> {});
        Http.Event problem = events.next("problem");
        assertThat(problem.data().path("type").asText()).isEqualTo("urn:tallystick:integrity-violation");
        assertThat(problem.data().at("/alarm/kind").asText()).isEqualTo("alarm");
        assertThat(problem.id()).isEmpty();
        assertThat(events.next()).isEmpty();
        http.get("/v1/watch?" + QUERY, "Last-Event-ID", first.id()).problem(502, "integrity-violation");
    }

    @ParameterizedTest
    @EnumSource
    void trueChangeComesAfterTheCrashThatHidesALie(Tampering tampering) throws IOException {
        var told = new CompletableFuture<Void>();
        changeAndLie(tampering, () -> {
            host.stall();
            told.complete(null);
        });
        told.join();
        host.crash();
        Http.Event second = events.next("change");
        assertThat(second.data().path("value").asText()).isEqualTo("fresh");
        try (Http.Events resumed = http.watch(QUERY + "&idle=0", "Last-Event-ID", first.id())) {
            resumed.next("ready");
            assertThat(resumed.next("change").data()).isEqualTo(second.data());
            resumed.next("quiet");
        }
    }
}
