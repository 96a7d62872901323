package io.tallystick.tests.lying;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Mode;
import io.tallystick.client.Result;
import io.tallystick.client.Tallystick;
import io.tallystick.redis.Gateway;
import io.tallystick.redis.data.RecordKeys;
import io.tallystick.tests.support.Front;
import io.tallystick.tests.support.Resp;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** In XREAD with BLOCK, {@code $} is the entry that was last at the first try. This host sends no wake-ups. */
@Tag("long")
@Tag("parallel")
class StreamReadLiesTest {
    /** Long enough for each entry to have a node of its own. */
    private static final String VALUE = "x".repeat(5000);

    @TempDir
    Path directory;

    private SocketHost host;
    private Gateway gateway;
    private Resp reader;
    private Resp writer;

    private void start(Mode mode) throws IOException {
        host = new SocketHost(directory, Front.Secrecy.PLAIN);
        gateway = Front.start(host.config, mode, Optional.empty(), Clock.systemUTC());
        reader = new Resp(gateway.address().getPort());
        writer = new Resp(gateway.address().getPort());
    }

    @AfterEach
    void stop() throws IOException {
        reader.close();
        writer.close();
        gateway.close();
        host.close();
    }

    /** The gateway starts both commands in one turn, so the first try precedes any command that is sent after the PONG. */
    private void block(String streams) throws IOException {
        assertThat(reader.send("PING\nXREAD BLOCK 10000 STREAMS " + streams + "\n")
                        .read())
                .isEqualTo("+PONG");
    }

    private static List<Object> entry(int id) {
        return List.of("$" + id + "-0", List.of("$f", "$" + VALUE));
    }

    private static String add(String stream, int id) {
        return "XADD " + stream + " " + id + " f " + VALUE + "\n";
    }

    @ParameterizedTest
    @EnumSource
    void entriesThatComeBetweenTwoTriesAreAllGivenAndNoEarlierOne(Mode mode) throws IOException {
        start(mode);
        writer.send(add("log", 1)).read();
        block("log absent $ $");
        writer.send("MULTI\n" + add("log", 2) + add("log", 3) + add("absent", 1) + "EXEC\n")
                .read(5);
        assertThat(reader.read())
                .isEqualTo(
                        List.of(List.of("$log", List.of(entry(2), entry(3))), List.of("$absent", List.of(entry(1)))));
    }

    @Test
    void placeOutlivesTriesThatFindNothing() throws IOException {
        start(Mode.ONLINE);
        writer.send(add("log", 1)).read();
        block("log $");
        writer.send("MULTI\n" + add("log", 2) + "XDEL log 2\nEXEC\nBLPOP pause 1.5\n" + add("log", 3))
                .read(6);
        assertThat(reader.read()).isEqualTo(List.of(List.of("$log", List.of(entry(3)))));
    }

    @Test
    void entryThatWasNeverCommittedDoesNotFixThePlace() throws Exception {
        start(Mode.ONLINE);
        try (var adder = new Resp(gateway.address().getPort());
                Tallystick rival = Tallystick.open(host.config)) {
            // While one commit is held back, an XADD and the XREAD queue up to share the next, which then conflicts.
            var deleted = new AtomicReference<Future<Result<Boolean>>>();
            Future<Boolean> queued = host.before("held", () -> {
                adder.send("PING\nXADD log NOMKSTREAM 100 f unmade\n").read();
                block("log $");
                deleted.set(host.before("unmade", () -> rival.delete(RecordKeys.KEYS.keyBytes("log"))));
                return true;
            });
            writer.call("XADD", "log", "1", "f", "held");
            queued.get();
            assertThat(deleted.get().get().value()).isTrue();
            assertThat(adder.read()).isEqualTo("$-1");
        }
        writer.send(add("log", 2)).read();
        assertThat(reader.read()).isEqualTo(List.of(List.of("$log", List.of(entry(2)))));
    }

    /** Has the host remember a stream of one entry, to which a second is then added. */
    private void withSecondEntryToHide() throws IOException {
        start(Mode.ONLINE);
        writer.call("XADD", "log", "1", "f", "v");
        host.remember();
        writer.call("XADD", "log", "2", "f", "v");
    }

    @Test
    void oldEndOfAStreamDoesNotMakeAnOldEntryNew() throws IOException {
        withSecondEntryToHide();
        host.tell(SocketHost.Lie.OLD_PROOF, key -> key.endsWith("log"));
        block("log $");
        assertThat(reader.read()).asString().startsWith("-INTEGRITY");
    }

    @Test
    void oldEndThatACrashHidesDoesNotMakeAnOldEntryNew() throws IOException {
        withSecondEntryToHide();
        host.stall();
        var told = new CompletableFuture<Void>();
        host.tell(SocketHost.Lie.OLD_PROOF, key -> key.endsWith("log") && told.complete(null));
        block("log $");
        told.join();
        host.crash();
        assertThat(reader.read()).asString().startsWith("-UNCONFIRMED");
    }

    @Test
    void entryThatIsHiddenFromABlockedReaderIsAnError() throws IOException {
        start(Mode.ONLINE);
        writer.call("XADD", "log", "1", "f", "v");
        block("log $");
        host.remember();
        int logged = host.logLength();
        host.tell(SocketHost.Lie.OLD_PROOF, key -> key.endsWith("log") && host.logLength() > logged);
        assertThat(writer.call("XADD", "log", "2", "f", "v")).isEqualTo("$2-0");
        assertThat(reader.read()).asString().startsWith("-INTEGRITY");
    }
}
