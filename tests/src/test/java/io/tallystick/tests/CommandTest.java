package io.tallystick.tests;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.node.Node;
import io.tallystick.node.home.Home;
import io.tallystick.protocol.Limits;
import io.tallystick.tests.support.Commands;
import io.tallystick.tests.support.Commands.Ran;
import io.tallystick.tests.support.Directories;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Nodes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command's contract: its outputs and exit codes, against a real server of two shards. */
class CommandTest {

    @TempDir
    Path directory;

    private Home home;
    private Node node;

    @BeforeEach
    void serve() throws IOException {
        home = new Home(directory.resolve("a home"));
        node = Nodes.start(home, 2);
    }

    @AfterEach
    void stop() throws IOException {
        node.close();
    }

    @Test
    void keyCommands() {
        assertFails(1, "not found", "get", "alice");
        assertFails(1, "not found", "replace", "alice", "1");
        assertPrints("", "insert", "alice", "100");
        assertFails(1, "already exists", "insert", "alice", "999");
        assertPrints("100\n", "get", "alice");
        assertPrints("", "put", "alice", "-5");
        assertPrints("-5\n", "get", "alice");
        assertPrints("", "replace", "alice", "");
        assertPrints("\n", "get", "alice");
        assertPrints("", "delete", "alice");
        assertFails(1, "not found", "delete", "alice");
    }

    @Test
    void awkwardTextIsStoredAsGiven() throws IOException {
        String atFile = "@" + Files.writeString(directory.resolve("options"), "expanded");
        for (String text : List.of(atFile, "--help", "${user.home}", "\"quoted\"", "żółć 🐢")) {
            assertPrints("", "put", "--", text, text);
            assertPrints(text + "\n", "get", "--", text);
        }
    }

    @Test
    void binaryValuesTravelByFileOrStream() throws IOException {
        byte[] value = new byte[Limits.VALUE_BYTES];
        new Random(1).nextBytes(value);
        assertPrints(
                "",
                "put",
                "blob",
                "--file",
                Files.write(directory.resolve("in"), value).toString());
        assertPrints("", "get", "blob", "--file", directory.resolve("out").toString());
        assertThat(directory.resolve("out")).hasBinaryContent(value);
        assertThat(tally(value, "put", "piped", "--file", "-").code()).isZero();
        assertThat(tally("get", "piped", "--file", "-").bytes()).isEqualTo(value);

        assertFails(
                2,
                "1 MiB",
                "put",
                "blob",
                "--file",
                Files.write(directory.resolve("in"), new byte[value.length + 1]).toString());
        assertFails(
                1,
                "not found",
                "get",
                "absent",
                "--file",
                directory.resolve("out").toString());
        assertThat(directory.resolve("out")).hasBinaryContent(value);
    }

    @Test
    void rangeCommandsMergeTheShards() {
        List.of("d", "ab", "c", "a", "b").forEach(key -> tally("put", key, key.toUpperCase(Locale.ROOT)));
        assertPrints("a\tA\nab\tAB\nb\tB\nc\tC\nd\tD\n", "scan");
        assertPrints("ab\tAB\nb\tB\n", "scan", "--from", "aa", "--to", "c");
        assertPrints("a\tA\n", "scan", "--prefix", "a", "--limit", "1");
        assertPrints("", "scan", "--from", "c", "--to", "a");
        assertPrints("5\n", "count");
        assertPrints("2\n", "count", "--prefix", "a");
        assertPrints("verified 2 shard(s); checked all 5 key(s)\n", "verify", "--full");
        assertThat(tally("status").out()).contains("embedded", "not a compromised server");
        assertThat(tally("status", "--json").out())
                .startsWith("{\"placement\":\"embedded\"")
                .contains("\"keys\":5,\"shards\":[{\"shard\":0");
    }

    @Test
    void usersTextCannotBreakOutOfAScanLine() {
        tally("put", "a\tb", "line\nforged\trow\\\u001b[2J\"é");
        tally(new byte[] {(byte) 0xff, 'x'}, "put", "binary", "--file", "-");
        assertPrints("a\\tb\tline\\nforged\\trow\\\\\\x1b[2J\"é\nbinary\t\\xffx\n", "scan");
        assertThat(tally("scan", "--json").out().replaceAll(",\"version\":\"[0-9.]+\"", ""))
                .isEqualTo("""
                        {"key":"a\\tb","value":"line\\nforged\\trow\\\\\\u001B[2J\\"é"}
                        {"key":"binary","value_base64":"/3g="}
                        """);
    }

    @Test
    void grantsHoldAndARevocationSurvivesARestart() throws IOException {
        String config = directory.resolve("clerk.conf").toString();
        assertPrints(
                config + "\n", "client", "add", "clerk", "--read", "rates/", "--write", "till 1/", "--out", config);
        assertPrints("admin\twrite:\nclerk\tread:rates%2F write:till+1%2F\n", "client", "list");
        assertPrints("", "put", "till 1/cash", "5", "--config", config);
        assertPrints("0\n", "count", "--prefix", "rates/", "--config", config);
        assertFails(2, "no grant", "put", "rates/usd", "2", "--config", config);
        assertFails(2, "no grant", "scan", "--config", config);
        assertFails(2, "already a client", "client", "add", "clerk", "--read", "");
        assertFails(2, "connected as", "client", "revoke", "admin");

        assertPrints("", "client", "revoke", "clerk");
        node.close();
        node = Nodes.start(home, 2);
        assertFails(
                2,
                "revoked",
                "get",
                "till 1/cash",
                "--config",
                config,
                "--address",
                "127.0.0.1:" + node.address().getPort());
        assertPrints("", "client", "sync");
    }

    @Test
    void mistakesGetTheirCauseAndRemedy() throws IOException {
        assertFails(2, "Did you mean get?", "gte", "a");
        assertFails(2, "Did you mean up?", "cluster", "upp");
        assertFails(2, "'frobnicate'\n'tally --help'", "frobnicate");
        assertFails(2, "--help", "get");
        assertFails(2, "--file", "put", "a");
        assertFails(2, "4096", "put", "k".repeat(4097), "v");
        assertFails(2, "empty", "put", "", "v");
        assertFails(2, "locale", "put", "a", "\ufffd");
        assertFails(
                2,
                "no such file",
                "put",
                "a",
                "--file",
                directory.resolve("absent").toString());
        assertFails(
                2,
                "tally serve",
                "get",
                "a",
                "--config",
                directory.resolve("absent").toString());
        assertFails(
                2,
                "not a valid client.conf",
                "get",
                "a",
                "--config",
                home.clusterFile().toString());
        assertFails(2, "250ms", "serve", "--verify-within", "soon");
        assertFails(2, "--shards", "serve", "--shards", "0");
        assertFails(2, "chronicle", "serve", "--store", "tape");
        assertFails(2, "workload", "ycsb", "run", "-threads", "2");
        assertPrints("0\n", "count");

        var other = new Home(directory.resolve("other"));
        Nodes.start(other, 1).close();
        String port = Integer.toString(node.address().getPort());
        assertFails(
                4,
                "another cluster",
                "get",
                "a",
                "--config",
                other.clientConfig().toString(),
                "--address",
                "127.0.0.1:" + port);
        home = other;
        assertFails(2, "--port", "serve", "--port", port);
        assertFails(4, "start the server", "put", "a", "1");
    }

    @Test
    void rolledBackDataIsExitThree() throws IOException {
        Directories.copy(home.data(), directory.resolve("old"));
        tally("put", "alice", "0");
        node.close();
        Directories.copy(directory.resolve("old"), home.data());
        assertFails(3, "history that was final is missing", "serve", "--port", "0");
        assertThat(tally("recover", "--keep-generation").code()).isEqualTo(3);
    }

    @Test
    void serveSaysSoOnlyIfItHasMadeANewStore() throws Exception {
        node.close();
        var mistyped = new Home(directory.resolve("a hoem"));
        try (JavaProcess meant = JavaProcess.serve(home, 2);
                JavaProcess other = JavaProcess.serve(mistyped, 1)) {
            assertThat(meant.output()).startsWith("ready");
            assertThat(other.output()).startsWith("tally: there was no store in " + mistyped.root());
        }
    }

    @Test
    void configurationSurvivesAWindowsEditor() throws IOException {
        Path copy = directory.resolve("copy.conf");
        Files.write(copy, bytes("\ufeff" + Files.readString(home.clientConfig()).replace("\n", " \r\n")));
        assertPrints("0\n", "count", "--config", copy.toString());
    }

    @Test
    void everyCommandHasHelp() {
        for (String command : List.of(
                "serve", "put", "insert", "replace", "get", "delete", "scan", "count", "verify", "status", "recover",
                "backup", "restore", "ycsb", "client")) {
            Ran help = tally(command, "--help");
            assertThat(help.code()).isZero();
            assertThat(help.out()).startsWith("Usage: tally " + command);
        }
        assertThat(tally("client", "add", "--help").out()).contains("--write");
        assertThat(tally("--help").out()).contains("Exit codes");
    }

    private void assertPrints(String expected, String... arguments) {
        assertThat(new Commands(home).succeed(arguments)).isEqualTo(expected);
    }

    private void assertFails(int code, String message, String... arguments) {
        new Commands(home).assertFails(code, message, arguments);
    }

    private Ran tally(String... arguments) {
        return new Commands(home).run(arguments);
    }

    private Ran tally(byte[] in, String... arguments) {
        return new Commands(home).run(in, arguments);
    }
}
