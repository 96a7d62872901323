package io.tallystick.tests.enclave;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.crypto.KeyExchange;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.protocol.enclave.About;
import io.tallystick.protocol.enclave.Call;
import io.tallystick.protocol.enclave.Challenge;
import io.tallystick.protocol.enclave.Charter;
import io.tallystick.protocol.enclave.Opening;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Placements;
import io.tallystick.tests.support.Prerequisites;
import io.tallystick.tests.support.Programs;
import io.tallystick.tests.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The parts of the image, built as for Occlum and run without it: the launcher, Java 11, the jar and the shim. */
class OcclumImageTest {
    private static final Path MODULE = Prerequisites.ROOT.resolve("enclave-occlum");
    private static final String LAUNCHER_SOURCE = MODULE + "/src/main/c/launcher.c";

    @TempDir
    Path image;

    private void build(String... shimOptions) throws Exception {
        Prerequisites.program("gcc");
        Path jdk = Prerequisites.java11();
        Files.copy(Prerequisites.enclaveJar(), image.resolve("tallystick-enclave.jar"));
        Files.copy(MODULE.resolve("occlum/java.options"), image.resolve("java.options"));
        String root = "-DTALLY_ROOT=\"" + image + "\"";
        compile("-fPIE", "-pie", root, "-DTALLY_JDK=\"" + jdk + "\"", "-o", image + "/launcher", LAUNCHER_SOURCE);
        var shim = new ArrayList<>(List.of("-fPIC", "-shared", "-I" + jdk + "/include", "-I" + jdk + "/include/linux"));
        shim.addAll(List.of("-o", image + "/libtallysgx.so", MODULE + "/src/main/c/sgx.c"));
        shim.addAll(List.of(shimOptions));
        compile(shim.toArray(String[]::new));
    }

    private void compile(String... arguments) throws Exception {
        Stream<String> gcc = Stream.of("gcc", "-O2", "-Wall", "-Wextra", "-Werror");
        Programs.succeed(image, Stream.concat(gcc, Stream.of(arguments)).toArray(String[]::new));
    }

    /** Each of these arguments and variables would stop Java from starting, if it got that far. */
    private JavaProcess launch() throws IOException {
        var command = new ArrayList<>(List.of("env", "TALLY_LISTEN=127.0.0.1:0"));
        command.addAll(
                List.of("JAVA_TOOL_OPTIONS=-javaagent:hosts.jar", "_JAVA_OPTIONS=-Xmx1k", "JDK_JAVA_OPTIONS=--bad"));
        command.addAll(List.of(image + "/launcher", "-javaagent:hosts.jar", "-cp", "hosts.jar", "Hosts"));
        return JavaProcess.of(image, command);
    }

    @Test
    @Tag("long")
    @Tag("parallel")
    void launcherIgnoresItsHostAndTheShimQuotesSealsAndUnseals() throws Exception {
        build("-Wl,--wrap=open,--wrap=ioctl", Prerequisites.ROOT + "/tests/src/test/c/device.c");
        var cluster = new TestCluster(1, 1, 1);
        byte[] sealed;
        PublicKey endorser;
        try (JavaProcess enclave = launch().awaitOutput("ready");
                Caller host = new Caller(Placements.addressIn(enclave.output())).open(Opening.CALLS)) {
            var challenge = Challenge.fresh(cluster.secret.clusterId(), cluster.owner.publicKey(), cluster.random);
            var answer = new Reader(host.call(Call.CHALLENGE, challenge.bytes()));
            byte[] share = answer.raw(KeyExchange.SHARE_BYTES);
            assertThat(answer.raw(answer.remaining())).hasSize(100).startsWith(challenge.reportData(share));
            byte[] wrapped = challenge.wrap(new Charter(cluster.secret, 1), share, cluster.owner, cluster.random);
            sealed = host.call(Call.PROVISION, wrapped);
            endorser = new About(host.call(Call.ABOUT, new byte[0])).endorser;
        }
        try (JavaProcess enclave = launch().awaitOutput("ready");
                Caller host = new Caller(Placements.addressIn(enclave.output())).open(Opening.CALLS)) {
            host.call(Call.UNSEAL, sealed);
            var about = new About(host.call(Call.ABOUT, new byte[0]));
            assertThat(about.placement).isEqualTo("occlum");
            assertThat(about.endorser).isNotNull().isNotEqualTo(endorser);
            assertThat(enclave.output().lines()).hasSize(1);
        }
    }

    @Test
    void launcherGivesJavaOneArenaAndOnlyTheAddressFromItsHost() throws Exception {
        Prerequisites.program("gcc");
        Path java = Files.createDirectories(image.resolve("jdk/bin")).resolve("java");
        Files.writeString(java, "#!/bin/sh\nexec /usr/bin/env\n");
        assertThat(java.toFile().setExecutable(true)).isTrue();
        compile("-DTALLY_JDK=\"" + image + "/jdk\"", "-o", image + "/launcher", LAUNCHER_SOURCE);
        try (JavaProcess enclave = launch()) {
            assertThat(enclave.awaitExit()).isZero();
            assertThat(enclave.output())
                    .contains("MALLOC_ARENA_MAX=1\n", "TALLY_LISTEN=127.0.0.1:0\n")
                    .doesNotContain("OPTIONS");
        }
    }

    /** No test can build the image, so this only keeps what Occlum's sources show to be needed from being undone. */
    @Test
    void recipeKeepsClearOfOcclumsPitfalls() throws IOException {
        assertThat(MODULE.resolve("occlum/Dockerfile"))
                .content()
                .containsPattern("RUN occlum package [^/]")
                .containsSubsequence("-xtype l -delete", "occlum/build /run/secrets/key")
                .contains("/sgx/certification/v4/", "ENTRYPOINT [\"tini\", \"-g\"");
        // The launcher and Java each get a heap of this size, out of the enclave's memory.
        assertThat(MODULE.resolve("occlum/Occlum.json")).content().contains("\"default_heap_size\": \"32MB\"");
    }

    @Test
    void withoutTheDeviceItDoesNotStart() throws Exception {
        build();
        try (JavaProcess enclave = launch()) {
            assertThat(enclave.awaitExit()).isNotZero();
            assertThat(enclave.output()).contains("must run under Occlum").doesNotContain("ready");
        }
    }

    @Test
    void configurationGivesTheHostNoOtherWayIn() throws IOException {
        String json = Files.readString(MODULE.resolve("occlum/Occlum.json")).replaceAll("\\s", "");
        assertThat(json)
                .contains(
                        "\"entry_points\":[\"/opt/tallystick/launcher\"]",
                        "\"untrusted\":[\"TALLY_LISTEN\"]",
                        "\"debuggable\":false")
                .doesNotContain("hostfs");
        try (JsonParser parser = new JsonFactory().createParser(json)) {
            parser.nextToken();
            assertThat(parser.skipChildren().nextToken()).isNull();
        }
    }
}
