package io.tallystick.tests.lying;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.tests.support.Front;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.Http;
import io.tallystick.tests.support.JavaProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The state file of {@code tally http} shows a rollback of the log and the counter together, in SQL as for keys. */
@Tag("long")
@Tag("parallel")
class HttpRollbackTest extends HomeFixture {
    @AutoClose
    private SocketHost host;

    @BeforeEach
    void startHost() throws IOException {
        host = new SocketHost(directory, Front.Secrecy.PLAIN);
        Files.writeString(directory.resolve("token"), Http.TOKEN);
    }

    private JavaProcess launch() throws IOException {
        return JavaProcess.tally(
                home, "http", "--port", "0", "--config", host.config.toString(), "--token-file", pathOf("token"));
    }

    private static Http callerOf(JavaProcess frontEnd) throws Exception {
        Matcher ready = Pattern.compile("ready on \\S+:([0-9]+)")
                .matcher(frontEnd.awaitOutput("ready on").output());
        assertThat(ready.find()).isTrue();
        return new Http(Integer.parseInt(ready.group(1)));
    }

    private void updateARowThatTheHostRemembers(Http http) {
        http.sql("CREATE TABLE t (name TEXT PRIMARY KEY, note TEXT)").json();
        http.sql("INSERT INTO t VALUES (?, ?)", "'ann'", "'stale'").json();
        host.remember();
        http.sql("UPDATE t SET note = ?", "'fresh'").json();
    }

    @Test
    void rollbackThatKeysShowIsAViolationOnANewSqlConnection() throws Exception {
        try (JavaProcess frontEnd = launch()) {
            Http http = callerOf(frontEnd);
            updateARowThatTheHostRemembers(http);
            http.put("/v1/keys/bill", "paid").expect(204);
            assertThat(frontEnd.terminate()).isZero();
        }
        try (JavaProcess frontEnd = launch()) {
            Http http = callerOf(frontEnd);
            host.rollBack();
            http.get("/v1/keys/bill").problem(502, "integrity-violation");
            http.sql("SELECT note FROM t").problem(502, "integrity-violation");
        }
    }

    @Test
    void rollbackOfWhatOnlySqlHasSeenStopsTheNextStart() throws Exception {
        try (JavaProcess frontEnd = launch()) {
            updateARowThatTheHostRemembers(callerOf(frontEnd));
            assertThat(frontEnd.terminate()).isZero();
        }
        host.rollBack();
        try (JavaProcess frontEnd = launch()) {
            assertThat(frontEnd.awaitOutput("\n").output()).contains("history that was final is missing");
            assertThat(frontEnd.awaitExit()).isNotZero();
        }
    }
}
