package io.tallystick.tests.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.cli.Tally;
import io.tallystick.http.HttpFrontEnd;
import io.tallystick.node.Node;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.Http;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Nodes;
import io.tallystick.tests.support.Prerequisites;
import io.tallystick.tests.support.Programs;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The command, and the examples of its manual. */
@Tag("long")
@Tag("parallel")
class HttpCommandTest extends HomeFixture {
    private static final Pattern EXAMPLE =
            Pattern.compile("^```(sh|python|output)\n(.*?)^```$", Pattern.DOTALL | Pattern.MULTILINE);

    @AutoClose
    private Node node;

    @BeforeEach
    void startServer() throws IOException {
        node = Nodes.start(home, 4);
    }

    static URI urlOf(JavaProcess frontEnd) throws IOException {
        Matcher ready = Pattern.compile("(?m)^ready on (\\S+)$").matcher(frontEnd.output());
        assertThat(ready.find()).as(frontEnd.output()).isTrue();
        return URI.create(ready.group(1));
    }

    /** The examples run in order as one script. In what they are said to print, an ellipsis stands for a time, a version or an id. */
    @Test
    void examplesPrintWhatTheManualSays() throws Exception {
        Prerequisites.program("curl");
        Prerequisites.program("python3");
        tally.succeed("keep", "add", "accounts/");
        try (var frontEnd = JavaProcess.tally(home, "http", "--port", "0").awaitOutput("ready")) {
            Path token = home.root().resolve("http.token");
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(token)))
                    .isEqualTo("rw-------");
            assertThat(frontEnd.output())
                    .contains(token.toString())
                    .doesNotContain(Files.readString(token).strip());

            var script = new StringBuilder("""
                    set -eu
                    cd '%s'
                    export URL=%s TOKEN=$(cat '%s') no_proxy='*'
                    tally() { '%s/bin/java' -XX:TieredStopAtLevel=1 -cp '%s' %s --home '%s' "$@"; }
                    """.formatted(
                            directory,
                            urlOf(frontEnd),
                            token,
                            System.getProperty("java.home"),
                            absoluteClassPath(),
                            Tally.class.getName(),
                            home.root()));
            var expected = new StringBuilder();
            Matcher block = EXAMPLE.matcher(Files.readString(Prerequisites.ROOT.resolve("docs/http.md")));
            while (block.find()) {
                switch (block.group(1)) {
                    case "sh" -> script.append(block.group(2));
                    case "python" ->
                        script.append("python3 - <<'END'\n")
                                .append(block.group(2))
                                .append("END\n");
                    default -> expected.append(block.group(2));
                }
            }
            assertThat(script).contains("curl ", "import json");
            Path file = Files.writeString(directory.resolve("examples.sh"), script);
            assertThat(Programs.succeed(directory, "sh", file.toString()))
                    .matches(Pattern.quote(expected.toString()).replace("…", "\\E[^\"\n]+\\Q"));
        }
    }

    private static String absoluteClassPath() {
        return Stream.of(System.getProperty("java.class.path").split(":"))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(Collectors.joining(":"));
    }

    @Test
    void servesTlsWithTheGrantsOfItsClient() throws Exception {
        String certificate = pathOf("cert.pem");
        Programs.selfSign(directory, certificate, pathOf("key.pem"));
        tally.succeed("client", "add", "web", "--write", "web/", "--out", pathOf("web.conf"));
        Files.writeString(directory.resolve("token"), "\uFEFFs3cret\r\nignored\n");
        String[] arguments = {
            "http",
            "--port",
            "0",
            "--config",
            pathOf("web.conf"),
            "--token-file",
            pathOf("token"),
            "--address",
            addressOf(node),
            "--tls-cert",
            certificate,
            "--tls-key",
            pathOf("key.pem")
        };
        try (var frontEnd = JavaProcess.tally(home, arguments).awaitOutput("ready on https://")) {
            String url = "https://localhost:" + urlOf(frontEnd).getPort();
            assertThat(curl(certificate, url + "/v1/keys/web/a", "-X", "PUT", "-d", "1"))
                    .isEmpty();
            assertThat(curl(certificate, url + "/v1/keys/web/a")).isEqualTo("1");
            assertThat(curl(certificate, url + "/v1/keys/other")).contains("urn:tallystick:denied");
            assertThat(curl(certificate, url + "/v1/sql", "-d", "{\"sql\": \"SELECT 1\"}"))
                    .contains("urn:tallystick:denied");
            assertThat(curl(certificate, url + "/unknown")).contains("urn:tallystick:no-such-path");
            assertThat(frontEnd.terminate()).isZero();
            assertThat(frontEnd.output()).contains("so short a token");
        }
    }

    private String curl(String certificate, String... arguments) throws Exception {
        var command = new ArrayList<>(List.of(
                "curl", "-sS", "--noproxy", "*", "--cacert", certificate, "-H", "Authorization: Bearer s3cret"));
        command.addAll(List.of(arguments));
        return Programs.succeed(directory, command.toArray(String[]::new));
    }

    @Test
    void hiddenKeysAreServedByNameOnly() throws IOException {
        tally.succeed("data-key", "create", pathOf("data.key"), "--hide-keys");
        try (HttpFrontEnd frontEnd = Http.start(home.clientConfig())) {
            var http = new Http(frontEnd);
            http.put("/v1/keys/a", "1", "If-None-Match", "*").expect(204);
            assertThat(tally.succeed("get", "a")).isEqualTo("1\n");
            http.get("/v1/scan").problem(422, "data-key");
            http.get("/v1/watch").problem(422, "data-key");
            http.sql("SELECT 1").problem(422, "data-key");
        }
    }

    @Test
    void badOptionsAreExplained() throws IOException {
        String token = Files.writeString(directory.resolve("token"), "s3cret").toString();
        String empty = Files.writeString(directory.resolve("empty"), "\n").toString();
        String spaced =
                Files.writeString(directory.resolve("spaced"), "two words").toString();
        String taken = Integer.toString(node.address().getPort());
        tally.assertFails(2, "has no token", "http", "--token-file", empty);
        tally.assertFails(2, "without spaces", "http", "--token-file", spaced);
        tally.assertFails(2, "no such file", "http", "--token-file", pathOf("missing"));
        tally.assertFails(2, "choose another with --port", "http", "--token-file", token, "--port", taken);
        tally.assertFails(2, "go together", "http", "--tls-cert", empty);
        tally.assertFails(
                2, "give a PEM certificate", "http", "--token-file", token, "--tls-cert", empty, "--tls-key", empty);
        tally.assertFails(2, "no client configuration", "http", "--config", pathOf("missing.conf"));
        Path joined = Files.copy(home.clientConfig(), directory.resolve("a&b.conf"));
        tally.assertFails(2, "whose name has a '&'", "http", "--config", joined.toString());
    }
}
