package io.tallystick.tests;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.node.Node;
import io.tallystick.node.home.Home;
import io.tallystick.protocol.Limits;
import io.tallystick.tests.support.Commands;
import io.tallystick.tests.support.Commands.Ran;
import io.tallystick.tests.support.Directories;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Nodes;
import io.tallystick.tests.support.Randomness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The command's contract: its outputs and exit codes, against a real server of two shards. */
class CommandTest extends HomeFixture {
    @AutoClose
    private Node node;

    @BeforeEach
    void serve() throws IOException {
        // The space in the name must survive every command.
        tally = commandsIn("a home");
        home = tally.home();
        node = Nodes.start(home, 2);
    }

    @Test
    void keyCommands() {
        tally.assertFails(1, "not found", "get", "alice");
        tally.assertFails(1, "not found", "replace", "alice", "1");
        assertPrints("", "insert", "alice", "100");
        tally.assertFails(1, "already exists", "insert", "alice", "999");
        assertPrints("100\n", "get", "alice");
        assertPrints("", "put", "alice", "-5");
        assertPrints("-5\n", "get", "alice");
        assertPrints("", "replace", "alice", "");
        assertPrints("\n", "get", "alice");
        assertPrints("", "delete", "alice");
        tally.assertFails(1, "not found", "delete", "alice");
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
        Randomness.seeded(1).nextBytes(value);
        Files.write(directory.resolve("in"), value);
        assertPrints("", "put", "blob", "--file", pathOf("in"));
        assertPrints("", "get", "blob", "--file", pathOf("out"));
        assertThat(directory.resolve("out")).hasBinaryContent(value);
        assertThat(tally.run(value, "put", "piped", "--file", "-").code()).isZero();
        assertThat(tally.run("get", "piped", "--file", "-").bytes()).isEqualTo(value);

        Files.write(directory.resolve("in"), new byte[value.length + 1]);
        tally.assertFails(2, "1 MiB", "put", "blob", "--file", pathOf("in"));
        tally.assertFails(1, "not found", "get", "absent", "--file", pathOf("out"));
        assertThat(directory.resolve("out")).hasBinaryContent(value);
    }

    @Test
    void rangeCommandsMergeTheShards() {
        List.of("d", "ab", "c", "a", "b").forEach(key -> tally.run("put", key, key.toUpperCase(Locale.ROOT)));
        assertPrints("a\tA\nab\tAB\nb\tB\nc\tC\nd\tD\n", "scan");
        assertPrints("ab\tAB\nb\tB\n", "scan", "--from", "aa", "--to", "c");
        assertPrints("a\tA\n", "scan", "--prefix", "a", "--limit", "1");
        assertPrints("", "scan", "--from", "c", "--to", "a");
        assertPrints("d\tD\nc\tC\nb\tB\nab\tAB\na\tA\n", "scan", "--reverse");
        assertPrints("b\tB\nab\tAB\n", "scan", "--reverse", "--from", "ab", "--to", "c");
        assertPrints("ab\tAB\n", "scan", "--reverse", "--prefix", "a", "--limit", "1");
        assertPrints("", "scan", "--reverse", "--from", "b", "--to", "b");
        tally.assertFails(2, "swap --from and --to", "scan", "--reverse", "--from", "c", "--to", "a");
        assertPrints("5\n", "count");
        assertPrints("2\n", "count", "--prefix", "a");
        assertPrints("verified 2 shard(s); checked all 5 key(s)\n", "verify", "--full");
        assertThat(tally.run("status").out()).contains("embedded", "not a compromised server");
        assertThat(tally.run("status", "--json").out())
                .startsWith("{\"placement\":\"embedded\"")
                .contains("\"keys\":5,\"shards\":[{\"shard\":0");
    }

    @Test
    void usersTextCannotBreakOutOfAScanLine() {
        tally.run("put", "a\tb", "line\nforged\trow\\\u001b[2J\"é");
        tally.run(new byte[] {(byte) 0xff, 'x'}, "put", "binary", "--file", "-");
        assertPrints("a\\tb\tline\\nforged\\trow\\\\\\x1b[2J\"é\nbinary\t\\xffx\n", "scan");
        assertThat(tally.run("scan", "--json").out().replaceAll(",\"version\":\"[0-9.]+\"", ""))
                .isEqualTo("""
                        {"key":"a\\tb","value":"line\\nforged\\trow\\\\\\u001B[2J\\"é"}
                        {"key":"binary","value_base64":"/3g="}
                        """);
    }

    @Test
    void grantsHoldAndARevocationSurvivesARestart() throws IOException {
        String config = pathOf("clerk.conf");
        assertPrints(
                config + "\n", "client", "add", "clerk", "--read", "rates/", "--write", "till 1/", "--out", config);
        assertPrints("admin\twrite:\nclerk\tread:rates%2F write:till+1%2F\n", "client", "list");
        assertPrints("", "put", "till 1/cash", "5", "--config", config);
        assertPrints("0\n", "count", "--prefix", "rates/", "--config", config);
        tally.assertFails(2, "no grant", "put", "rates/usd", "2", "--config", config);
        tally.assertFails(2, "no grant", "scan", "--config", config);
        tally.assertFails(2, "already a client", "client", "add", "clerk", "--read", "");
        tally.assertFails(2, "connected as", "client", "revoke", "admin");

        assertPrints("", "client", "revoke", "clerk");
        node.close();
        node = Nodes.start(home, 2);
        tally.assertFails(2, "revoked", "get", "till 1/cash", "--config", config, "--address", addressOf(node));
        assertPrints("", "client", "sync");
    }

    @Test
    void mistakesGetTheirCauseAndRemedy() throws IOException {
        tally.assertFails(2, "Did you mean get?", "gte", "a");
        tally.assertFails(2, "Did you mean up?", "cluster", "upp");
        tally.assertFails(2, "'frobnicate'\n'tally --help'", "frobnicate");
        tally.assertFails(2, "--help", "get");
        tally.assertFails(2, "--file", "put", "a");
        tally.assertFails(2, "4096", "put", "k".repeat(4097), "v");
        tally.assertFails(2, "empty", "put", "", "v");
        tally.assertFails(2, "locale", "put", "a", "\ufffd");
        tally.assertFails(2, "no such file", "put", "a", "--file", pathOf("absent"));
        tally.assertFails(2, "tally serve", "get", "a", "--config", pathOf("absent"));
        String wrongFile = home.clusterFile().toString();
        tally.assertFails(2, "not a valid client.conf", "get", "a", "--config", wrongFile);
        tally.assertFails(2, "250ms", "serve", "--verify-within", "soon");
        tally.assertFails(2, "--shards", "serve", "--shards", "0");
        tally.assertFails(2, "chronicle", "serve", "--store", "tape");
        tally.assertFails(2, "workload", "ycsb", "run", "-threads", "2");
        assertPrints("0\n", "count");

        Commands other = foreignStore(1);
        String otherConfig = other.home().clientConfig().toString();
        tally.assertFails(4, "another cluster", "get", "a", "--config", otherConfig, "--address", addressOf(node));
        other.assertFails(2, "--port", "serve", "--port", "" + node.address().getPort());
        other.assertFails(4, "start the server", "put", "a", "1");
    }

    @Test
    void rolledBackDataIsExitThree() throws IOException {
        Directories.copy(home.data(), directory.resolve("old"));
        tally.run("put", "alice", "0");
        node.close();
        Directories.copy(directory.resolve("old"), home.data());
        tally.assertFails(3, "history that was final is missing", "serve", "--port", "0");
        tally.assertExits(3, "recover", "--keep-generation");
    }

    @Test
    @Tag("long")
    @Tag("parallel")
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
            Ran help = tally.run(command, "--help");
            assertThat(help.code()).isZero();
            assertThat(help.out()).startsWith("Usage: tally " + command);
        }
        assertThat(tally.run("client", "add", "--help").out()).contains("--write");
        assertThat(tally.run("--help").out()).contains("Exit codes");
        assertThat(tally.succeed("help", "client", "add")).startsWith("Usage: tally client add");
        assertThat(tally.succeed("help")).contains("Exit codes");
    }

    private void assertPrints(String expected, String... arguments) {
        assertThat(tally.succeed(arguments)).isEqualTo(expected);
    }
}
