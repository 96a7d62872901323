package io.tallystick.tests.enclave;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tallystick.client.Mode;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.enclave.process.Main;
import io.tallystick.node.lifecycle.Resources;
import io.tallystick.node.pages.StoreOptions;
import io.tallystick.node.runner.NodeOptions;
import io.tallystick.node.verifier.VerifierProcess;
import io.tallystick.owner.HomeOwner;
import io.tallystick.owner.cluster.Host;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.cluster.Placement;
import io.tallystick.protocol.enclave.Call;
import io.tallystick.protocol.enclave.Opening;
import io.tallystick.protocol.verifier.Answer;
import io.tallystick.protocol.verifier.VerifierPort;
import io.tallystick.shard.engine.ShardOptions;
import io.tallystick.tests.support.Commands;
import io.tallystick.tests.support.Directories;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Nodes;
import io.tallystick.tests.support.Prerequisites;
import io.tallystick.tests.support.Randomness;
import io.tallystick.tests.support.TestCluster;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A server and its verifier's process, set up apart as an operator would. */
@Tag("long")
class ProcessPlacementTest extends HomeFixture {
    private Path trust;
    private Address address;

    @AutoClose
    private final Resources running = new Resources();

    @BeforeEach
    void createAndTakeTheSecretsAway() throws Exception {
        NodeOptions options = NodeOptions.local(
                home,
                OptionalInt.of(1),
                count -> ShardOptions.defaults(Duration.ofSeconds(1), count),
                Optional.of(Placement.PROCESS),
                StoreOptions.defaults());
        HomeOwner.serve(options).close();
        trust = Files.move(home.trust(), directory.resolve("trust"));
        Files.move(home.owner(), directory.resolve("owner"));
        address = Host.local(1).get(0).client();
    }

    @Test
    void eitherSideDiesAndComesBackAndTheServerHoldsNoSecret() throws Exception {
        JavaProcess verifier = verifier("-Xmx96m");
        JavaProcess server = server();
        tally.succeed("put", "balance", "100");
        assertThat(tally.succeed("status")).contains("placement:     process", "another user or on another machine");
        assertThat(server.output()).doesNotContain("can read");
        String secret = Files.readString(trust.resolve("secret"))
                .replaceAll("(?s).*secret ", "")
                .strip();
        for (Path file : Directories.contents(home.root()).keySet()) {
            assertThat(Files.readString(file, ISO_8859_1)).doesNotContain(secret);
        }

        try (Tallystick client = Nodes.client(home, Mode.ONLINE)) {
            client.put("balance", "70");
            verifier.close();
            tally.assertFails(4, "does not answer", "get", "balance", "--timeout", "3s");
            verifier("-Xmx96m");
            assertThat(client.get("balance").value().orElseThrow().text()).isEqualTo("70");
        }
        server.close();
        Directories.copy(home.data(), directory.resolve("old"));
        server = server();
        tally.succeed("put", "balance", "0");
        server.close();

        // All that the server has is rolled back, and it still cannot get the old balance accepted.
        Directories.copy(directory.resolve("old"), home.data());
        tally.assertFails(3, "which is not in the log", "serve", "--port", "0", "--verifier", address.toString());
    }

    @Test
    void nothingFallsBackAndMistakesAreNoAlarms() throws Exception {
        tally.assertFails(2, "--verifier", "serve", "--port", "0");
        tally.assertFails(2, "placement process", "serve", "--port", "0", "--placement", "embedded");
        tally.assertFails(4, "does not answer", "serve", "--port", "0", "--verifier", address.toString());
        tally.assertFails(2, "no enclave can vouch", "attest");

        Commands other = foreignStore(1);
        other.assertFails(2, "placement is embedded", "serve", "--port", "0", "--verifier", address.toString());
        trust = other.home().trust();
        verifier("-Xmx64m");
        tally.assertFails(2, "this store's trust directory", "serve", "--port", "0", "--verifier", address.toString());

        // Two endorsers on one state would be one key with two memories.
        String[] arguments = {Main.class.getName(), "--trust", trust.toString(), "--listen", "127.0.0.1:0"};
        try (var second = new JavaProcess(directory, List.of(), System.getProperty("java.class.path"), arguments)) {
            assertThat(second.awaitExit()).isEqualTo(2);
            assertThat(second.output()).contains("is running on");
        }
    }

    /** With the JVM options that {@code --verifier-heap 96m} gives the process. */
    @Test
    void largestTransactionFitsA96MebibyteHeap() throws Exception {
        JavaProcess verifier = verifier(VerifierProcess.command(96 << 20));
        server();
        try (Tallystick client = Nodes.client(home, Mode.ONLINE)) {
            var write = new Transaction();
            var read = new Transaction();
            for (int i = 0; i < 15; i++) {
                write.put(TestCluster.bytes("k" + i), new byte[Limits.VALUE_BYTES]);
                read.get(TestCluster.bytes("k" + i));
            }
            assertThat(client.commit(write).value().succeeded()).isTrue();
            assertThat(client.commit(read).value().reads()).hasSize(15);
        }
        assertThat(verifier.output()).doesNotContain("memory");
    }

    @Test
    void floodingHostLeavesItServing() throws Exception {
        JavaProcess verifier = verifier("-Xmx64m");
        for (int shard : new int[] {Opening.CALLS, 0}) {
            for (int length : new int[] {-1, (shard == 0 ? VerifierPort.BATCH_BYTES : Call.MAX_BYTES) + 1}) {
                try (Caller caller = new Caller(address).open(shard)) {
                    byte[] header = new Buffer().i32(length).toArray();
                    assertThatThrownBy(() -> caller.askRaw(header)).hasMessageContaining("at most");
                }
            }
        }
        try (Caller caller = new Caller(address).open(Opening.CALLS)) {
            var random = Randomness.seeded(1);
            for (int i = 0; i < 3000; i++) {
                byte[] operands = new byte[random.nextInt(200)];
                random.nextBytes(operands);
                int code = random.nextInt(10);
                assertThat(catchThrowable(() -> caller.call(code, operands)))
                        .satisfiesAnyOf(
                                none -> assertThat(none).isNull(),
                                refusal -> assertThat(refusal).isInstanceOf(MalformedException.class));
            }
        }
        try (var hoard = new Resources()) {
            // Each of these keeps the whole of its batch, and the heap holds few.
            assertThatThrownBy(() -> {
                        for (int i = 0; i < 50; i++) {
                            hoard.add(new Caller(address)).open(0).ask(new byte[8 << 20]);
                        }
                    })
                    .isInstanceOf(IOException.class);
            verifier.awaitOutput("ran out of memory");
        }
        try (var hoard = new Resources()) {
            assertThatThrownBy(() -> {
                        for (int i = 0; i < 1000; i++) {
                            hoard.add(new Caller(address)).open(Opening.CALLS);
                        }
                    })
                    .isInstanceOf(IOException.class);
        }
        server();
        tally.succeed("put", "balance", "100");
    }

    @Test
    void senderThatStallsInALargeBatchDoesNotHoldUpTheOthersForGood() throws Exception {
        verifier("-Xmx64m");
        try (Caller stalled = new Caller(address).open(0);
                Caller other = new Caller(address).open(0)) {
            byte[] firstByteOnly = new Buffer().i32(1 << 20).u8(0).toArray();
            assertThatThrownBy(() -> stalled.askRaw(firstByteOnly)).isInstanceOf(EOFException.class);
            assertThat(other.ask(new byte[1 << 20])[Long.BYTES]).isEqualTo((byte) Answer.ALARM);
        }
    }

    @Test
    void enclaveJarServesOnJava11WithTheOptionsOfOcclum() throws Exception {
        Path jar = Prerequisites.enclaveJar();
        try (var zip = new ZipFile(jar.toFile())) {
            assertThat(zip.stream().map(ZipEntry::getName).filter(name -> name.endsWith(".class")))
                    .isNotEmpty()
                    .allMatch(name -> name.matches("(io/tallystick/(protocol|enclave)|org/bouncycastle)/.*"));
        }
        String java = Prerequisites.java11().resolve("bin/java").toString();
        String options = "@" + Prerequisites.ROOT.resolve("enclave-occlum/occlum/java.options");
        JavaProcess verifier = verifier(List.of(java, "-showversion", options, "-jar", jar.toString()));
        assertThat(verifier.output()).contains("version \"11.");
        JavaProcess server = server();
        tally.succeed("put", "balance", "100");
        assertThat(server.terminate()).isZero();
        server();
        assertThat(tally.succeed("get", "balance")).isEqualTo("100\n");
        tally.succeed("verify", "--full");
    }

    private JavaProcess verifier(String heap) throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return verifier(List.of(java, "-cp", System.getProperty("java.class.path"), heap, Main.class.getName()));
    }

    private JavaProcess verifier(List<String> jvm) throws Exception {
        var command = new ArrayList<>(jvm);
        command.addAll(List.of("--trust", trust.toString(), "--listen", address.toString()));
        var process = JavaProcess.of(directory, command);
        running.<Closeable>add(process::close);
        return process.awaitOutput("ready");
    }

    private JavaProcess server() throws Exception {
        JavaProcess process = JavaProcess.tally(home, "serve", "--port", "0", "--verifier", address.toString());
        running.<Closeable>add(process::close);
        return process.awaitOutput("ready");
    }
}
