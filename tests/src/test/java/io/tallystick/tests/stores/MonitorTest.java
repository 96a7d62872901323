package io.tallystick.tests.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.client.IntegrityViolationException;
import io.tallystick.node.monitor.Monitor;
import io.tallystick.node.monitor.Overview;
import io.tallystick.node.pages.StoreChoice;
import io.tallystick.tests.support.Eventually;
import io.tallystick.tests.support.Prerequisites;
import io.tallystick.tests.support.Programs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

/** The HTTP port of a node whose pages are then tampered with. */
@Tag("long")
class MonitorTest {
    @TempDir
    Path directory;

    @AutoClose
    private Monitor monitor;

    @BeforeEach
    void start() throws IOException {
        monitor = new Monitor(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    }

    private String url(String path) {
        return "http://127.0.0.1:" + monitor.port() + path;
    }

    private String get(String path) throws Exception {
        HttpResponse<String> response = HttpClient.newHttpClient()
                .send(HttpRequest.newBuilder(URI.create(url(path))).build(), HttpResponse.BodyHandlers.ofString());
        return response.statusCode() + " " + response.body();
    }

    /** The page after its script has run. A picture of it is left in target/. */
    private String browse(String name) throws Exception {
        return Programs.succeed(
                directory,
                "chromium",
                "--headless",
                "--no-sandbox",
                "--disable-gpu",
                "--disable-background-networking",
                "--disable-component-update",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--user-data-dir=" + directory.resolve("profile"),
                "--window-size=1000,720",
                "--virtual-time-budget=60000",
                "--screenshot=" + Prerequisites.ROOT.resolve("tests/target/console-" + name + ".png"),
                "--dump-dom",
                url("/"));
    }

    @Test
    void metricsAndConsoleShowHealthAndThenTheAlarm() throws Exception {
        assertThat(get("/livez") + get("/readyz")).isEqualTo("200 alive\n503 not ready\n");
        try (var stores = new Stores(directory, StoreChoice.Kind.REDIS).start()) {
            monitor.watch(stores::overview);
            stores.fill(2000, 0);
            Eventually.holds(
                    "all is final",
                    () -> get("/metrics").contains("tallystick_verification_lag_seconds{shard=\"0\"} 0.0\n"));
            assertThat(get("/readyz")).startsWith("200");
            String alerts = Files.readString(Prerequisites.ROOT.resolve("packaging/alerts.yml"));
            Stream<MatchResult> alertedOn =
                    Pattern.compile("tallystick_\\w+").matcher(alerts).results();
            assertThat(get("/metrics"))
                    .contains("tallystick_requests_total{shard=\"0\"} 2000.0")
                    .contains("tallystick_violations_total 0.0", "jvm_threads_live")
                    .containsPattern("tallystick_finality_seconds_count\\S+ [1-9]")
                    .contains(alertedOn.map(MatchResult::group).toList());
            assertThat(browse("healthy"))
                    .contains(">Healthy<", "<td>2,000</td>", "role=\"alert\" hidden", "tally status");

            try (Jedis redis = stores.redis.connect()) {
                redis.keys("*:page:*").forEach(key -> redis.setrange(key, 100, "tampered"));
            }
            assertThatThrownBy(() -> stores.assertHolds(2000, 0)).isInstanceOf(IntegrityViolationException.class);
            assertThat(get("/readyz")).startsWith("503");
            assertThat(get("/metrics")).contains("tallystick_violations_total 1.0");
            assertThat(browse("alarmed"))
                    .contains(">ALARM<", "<td>stopped</td>")
                    .doesNotContain("role=\"alert\" hidden");
        }
    }

    @Test
    void textStaysText() throws Exception {
        monitor.watch(() -> new Overview(
                0, List.of(new Overview.NodeView(0, "<i>host</i>", true, 1)), List.of(), 1, "<b>cause</b>"));
        assertThat(browse("text")).contains("&lt;i&gt;host", "&lt;b&gt;cause").doesNotContain("<i>", "<b>cause");
    }
}
