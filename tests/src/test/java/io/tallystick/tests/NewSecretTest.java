package io.tallystick.tests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.client.Mode;
import io.tallystick.client.Tallystick;
import io.tallystick.enclave.counter.Endorser;
import io.tallystick.enclave.trust.EndorserFile;
import io.tallystick.enclave.verifier.Verifier;
import io.tallystick.node.Node;
import io.tallystick.node.home.Home;
import io.tallystick.node.pages.StoreOptions;
import io.tallystick.node.runner.RefusedHistoryException;
import io.tallystick.owner.Owner;
import io.tallystick.owner.Secrets;
import io.tallystick.owner.backup.BadBackupException;
import io.tallystick.owner.cluster.Host;
import io.tallystick.owner.generation.Renewal;
import io.tallystick.owner.generation.Restore;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.cluster.Contact;
import io.tallystick.protocol.cluster.Placement;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.crypto.Hmac;
import io.tallystick.protocol.verifier.Answer;
import io.tallystick.protocol.verifier.Instruction;
import io.tallystick.recovery.backup.Progress;
import io.tallystick.tests.support.BlockFiles;
import io.tallystick.tests.support.Commands;
import io.tallystick.tests.support.Directories;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Nodes;
import io.tallystick.tests.support.Prerequisites;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code tally restore --new-secret} and {@code --placement}, on real homes of two shards. */
class NewSecretTest extends HomeFixture {
    private String backup;

    /** The whole home as an intruder copied it, before the secret was replaced. */
    private Home stolen;

    /** Leaves a backup with pages, deferred cells, a history and a log after its checkpoint. */
    @BeforeEach
    void backUp() throws IOException {
        backup = pathOf("store.backup");
        try (Node node = Nodes.start(home, 2);
                Tallystick client = Nodes.client(home, Mode.ONLINE)) {
            IntStream.range(0, 500)
                    .mapToObj(i -> client.putAsync(("key" + i).getBytes(UTF_8), new byte[100]))
                    .toList()
                    .forEach(CompletableFuture::join);
            tally.succeed("keep", "add", "kept/");
            tally.succeed("put", "kept/a", "checkpointed");
        }
        try (Node node = Nodes.start(home, 2)) {
            tally.succeed(
                    "commit",
                    "--put",
                    "kept/a",
                    "logged",
                    "--put",
                    "foo",
                    "1",
                    "--put",
                    "bar",
                    "2",
                    "--receipt",
                    pathOf("old.json"));
            tally.succeed("client", "add", "app", "--write", "", "--out", pathOf("app.conf"));
            tally.succeed("backup", backup);
        }
        stolen = new Home(directory.resolve("stolen"));
        Directories.copy(home.root(), stolen.root());
    }

    private void assertHoldsTheBackup(Commands commands) {
        assertThat(commands.succeed("count")).isEqualTo("503\n");
        assertThat(commands.succeed("history", "kept/a").lines())
                .satisfiesExactly(
                        line -> assertThat(line).endsWith("checkpointed"),
                        line -> assertThat(line).endsWith("logged"));
        commands.succeed("verify", "--full");
    }

    @Test
    void theDataGoesOnUnderNewKeysThroughRestartsAndBackups() throws IOException {
        Commands.Ran restored = tally.run("restore", backup, "--new-secret");
        assertThat(restored.code()).as(restored.err()).isZero();
        assertThat(restored.out()).contains("shard 0: complete", "shard 1: complete", "generation 2");
        assertThat(restored.err()).contains("beyond their reach");
        assertThat(home.readClusterFile().topology().shards())
                .doesNotContainAnyElementsOf(stolen.readClusterFile().topology().shards());
        assertThat(home.ownerSecretFile())
                .hasSameTextualContentAs(home.secretFile())
                .content()
                .isNotEqualTo(Files.readString(stolen.secretFile()));
        try (Node node = Nodes.start(home, 2)) {
            assertHoldsTheBackup(tally);
            tally.succeed("commit", "--put", "foo", "3", "--put", "bar", "4");
            tally.succeed("backup", pathOf("later"));
        }
        tally.succeed("restore", pathOf("later"));
        try (Node node = Nodes.start(home, 2)) {
            assertThat(tally.succeed("get", "foo")).isEqualTo("3\n");
        }
        new Commands(stolen).assertFails(3, "a newer secret", "backup", "--check", pathOf("later"));
    }

    @Test
    void aClientWithTheOldFileIsToldWhyItIsTurnedAway() throws IOException {
        tally.succeed("restore", backup, "--new-secret");
        try (Node node = Nodes.start(home, 2)) {
            String[] get = {"get", "foo", "--config", pathOf("app.conf"), "--address", addressOf(node)};
            tally.assertFails(4, "a new secret", get);
            tally.succeed("client", "update", pathOf("app.conf"));
            assertThat(tally.succeed(get)).isEqualTo("1\n");
        }
    }

    @Test
    void aVerifierWithTheOldSecretIsNotBelieved() throws IOException {
        tally.succeed("restore", backup, "--new-secret");
        try (Node impostor = Nodes.start(stolen, 2)) {
            tally.assertFails(3, "integrity violation", "get", "foo", "--address", addressOf(impostor));
            new Commands(stolen).succeed("get", "foo", "--receipt", pathOf("forged.json"));
        }
        tally.assertFails(
                3,
                "did not sign",
                "receipt",
                "check",
                pathOf("forged.json"),
                "--cluster",
                home.clusterFile().toString());
    }

    @Test
    void dataFromUnderTheOldSecretIsRefused() throws IOException {
        tally.succeed("restore", backup, "--new-secret");
        Directories.delete(home.shard(0));
        Directories.copy(stolen.shard(0), home.shard(0));
        assertThatThrownBy(() -> Nodes.start(home, 2)).isInstanceOf(RefusedHistoryException.class);
    }

    /** The intruder is even given the new endorser's state, so that the secret is all that differs. */
    @Test
    void endorsersAndVerifiersOfDifferentSecretsDoNotHearEachOther() throws IOException {
        tally.succeed("restore", backup, "--new-secret");
        ClusterSecret old = Secrets.readSecret(stolen);
        ClusterSecret current = Secrets.readSecret(home);
        assertThat(isPromised(current, current, current)).isTrue();
        assertThat(isPromised(old, current, old)).isFalse();
        assertThat(isPromised(current, old, current)).isFalse();
        assertThat(isPromised(current, old, old)).isFalse();
    }

    /** Whether a verifier takes an endorser's answer to a claim, if the host has the request tagged under some secret. */
    private boolean isPromised(ClusterSecret ofVerifier, ClusterSecret ofEndorser, ClusterSecret ofRequest)
            throws IOException {
        ClusterFile cluster = home.readClusterFile();
        var claim = new Buffer()
                .u8(Instruction.START)
                .sized(cluster.bytes())
                .sized(cluster.bytes())
                .u8(Instruction.STORE_CELL)
                .u16(0);
        var verifier = new Verifier(ofVerifier, 0, new SecureRandom());
        byte[] request =
                lastAnswer(verifier, claim.u8(Instruction.CLAIM).i32(1000)).sized();
        byte[] body = Arrays.copyOf(request, request.length - Hmac.TAG_BYTES);
        byte[] tagged = new Buffer()
                .raw(body)
                .raw(ofRequest.counterKey().add(body).tag())
                .toArray();
        List<byte[]> answers;
        try (var file = new EndorserFile(home.counterFile())) {
            answers = new Endorser(ofEndorser, file.state(), unsaved -> {}).answer(List.of(tagged));
        }
        byte[] promised = new Buffer()
                .u8(Instruction.PROMISED)
                .u8(answers.size())
                .allSized(answers)
                .toArray();
        return verifier.execute(promised, promised.length)[0] == Answer.DONE;
    }

    private static Reader lastAnswer(Verifier verifier, Buffer batch) {
        var answers = new Reader(verifier.execute(batch.array(), batch.size()));
        assertThat(answers.u8()).isEqualTo(Answer.DONE);
        answers.sized();
        assertThat(answers.u8()).isEqualTo(Answer.DONE);
        return answers;
    }

    @Test
    void anOldReceiptChecksAgainstItsOwnGenerationWithAWarning() {
        tally.succeed("restore", backup, "--new-secret");
        Commands.Ran checked = tally.run("receipt", "check", pathOf("old.json"), "--key", "foo", "--value", "1");
        assertThat(checked.code()).as(checked.err()).isZero();
        assertThat(checked.out())
                .startsWith("valid transaction")
                .contains("secret_replaced\tyes\nother_generation\t1-");
        assertThat(checked.err()).contains("secret has been replaced");
        tally.succeed(
                "receipt",
                "check",
                pathOf("old.json"),
                "--cluster",
                stolen.clusterFile().toString());
        tally.assertFails(
                3,
                "the file of generation 1",
                "receipt",
                "check",
                pathOf("old.json"),
                "--cluster",
                home.clusterFile().toString());
    }

    @Test
    void anotherStoresFileInTheArchiveVouchesForNothing() throws IOException {
        Commands other = commandsIn("other");
        try (Node node = Nodes.start(other.home(), 2)) {
            other.succeed("put", "foo", "1", "--receipt", pathOf("foreign.json"));
        }
        tally.succeed("restore", backup, "--new-secret");
        Files.copy(other.home().clusterFile(), home.generations().resolve("planted.conf"));
        tally.assertFails(3, "another cluster", "receipt", "check", pathOf("foreign.json"));
    }

    @Test
    void anOldBackupOpensAndIsRestoredOnlyOnPurpose() throws IOException {
        tally.succeed("restore", backup, "--new-secret");
        Commands.Ran checked = tally.run("backup", "--check", backup);
        assertThat(checked.code()).isZero();
        assertThat(checked.err()).contains("could forge");
        tally.assertFails(2, "could have forged", "restore", backup);

        Commands elsewhere = commandsIn("elsewhere");
        Files.createDirectory(elsewhere.home().root());
        Directories.copy(home.owner(), elsewhere.home().owner());
        elsewhere.succeed("restore", backup, "--new-secret", "--store", "rocksdb");
        assertThat(elsewhere.home().readClusterFile().topology().shards())
                .doesNotContainAnyElementsOf(home.readClusterFile().topology().shards());
        try (Node node = Nodes.start(elsewhere.home(), 2)) {
            assertHoldsTheBackup(elsewhere);
        }
    }

    @Test
    void theOldSecretCannotMakeABackupOfTheNewGeneration() throws IOException {
        tally.succeed("restore", backup, "--new-secret");
        byte[] whole = Files.readAllBytes(Path.of(backup));
        List<byte[]> blocks = BlockFiles.split(whole);
        var in = new Reader(blocks.get(0));
        var manifest = new Buffer()
                .raw(in.raw(Short.BYTES + Long.BYTES))
                .sized(home.readClusterFile().bytes());
        in.sized();
        manifest.raw(in.raw(in.remaining() - Hmac.TAG_BYTES));
        blocks.set(
                0,
                manifest.raw(Secrets.readSecret(stolen)
                                .backupKey()
                                .add(manifest.toArray())
                                .tag())
                        .toArray());
        Files.write(Path.of(backup), BlockFiles.join(whole, blocks));
        tally.assertFails(3, "a secret that its generation did not have", "backup", "--check", backup);
    }

    /** Each block of the file in turn is good when it is checked, and has a bit changed when it is to be given new tags. */
    @Test
    void whatChangesAfterTheCheckGetsNoNewTag() throws IOException {
        byte[] whole = Files.readAllBytes(Path.of(backup));
        for (int changed = 1; changed < BlockFiles.split(whole).size(); changed++) {
            List<byte[]> blocks = BlockFiles.split(whole);
            byte[] block = blocks.get(changed);
            if (block.length > 0) {
                block[block.length - 1] ^= 1;
                assertRefusedIfSwapped(whole, BlockFiles.join(whole, blocks));
            }
        }
        List<byte[]> shorter = BlockFiles.split(whole);
        shorter.remove(shorter.size() - 2);
        assertRefusedIfSwapped(whole, BlockFiles.join(whole, shorter));
        assertThat(home.secretFile()).hasSameTextualContentAs(stolen.secretFile());
    }

    private void assertRefusedIfSwapped(byte[] checked, byte[] restored) {
        var swapper = new Progress() {
            @Override
            public void begin(String task, long totalBytes) {
                try {
                    Files.write(Path.of(backup), task.equals("restoring") ? restored : checked);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }

            @Override
            public void advance(long bytes) {}
        };
        var restore = new Restore(
                home,
                Path.of(backup),
                StoreOptions.defaults(),
                new Renewal(true, Optional.empty(), List.of()),
                swapper,
                null);
        assertThatThrownBy(restore::asSingleServer)
                .isInstanceOf(BadBackupException.class)
                .hasMessageContaining("changed while");
    }

    /** The state is that of a crash after the owner's files have the new generation, and before the home has. */
    @Test
    void anInterruptedChangeOfSecretIsFinishedByRunningItAgain() throws IOException {
        tally.succeed("restore", backup, "--new-secret");
        Files.copy(stolen.ownerSecretFile(), home.ownerSecretFile(), StandardCopyOption.REPLACE_EXISTING);
        Directories.delete(stolen.owner());
        Directories.copy(home.owner(), stolen.owner());
        var interrupted = new Commands(stolen);
        assertThatThrownBy(() -> Nodes.start(stolen, 2)).hasMessageContaining("before the store got a new secret");
        interrupted.assertFails(2, "before the store got a new secret", "backup", pathOf("again"));
        interrupted.assertFails(2, "before the store got a new secret", "recover");
        assertThatThrownBy(() -> Owner.read(stolen).publish(stolen.readClusterFile()))
                .hasMessageContaining("before the store got a new secret");
        assertThat(interrupted.run("backup", "--check", backup).err()).contains("could forge");
        interrupted.assertFails(2, "--new-secret", "restore", backup);
        interrupted.succeed("restore", backup, "--new-secret");
        try (Node node = Nodes.start(stolen, 2)) {
            assertHoldsTheBackup(interrupted);
        }
    }

    @Test
    void anOldCopyOfTheOwnersFilesRaisesNoAlarmAndLosesNoSecret() throws IOException {
        tally.succeed("restore", backup, "--new-secret");
        Directories.delete(home.owner());
        Directories.copy(stolen.owner(), home.owner());
        tally.succeed("backup", pathOf("second"));
        assertThat(tally.succeed("recover")).contains("complete");
        tally.succeed("restore", pathOf("second"), "--new-secret");
        tally.succeed("backup", "--check", pathOf("second"));
        tally.succeed("backup", "--check", backup);
    }

    @Test
    void aClientThatIsRevokedByTheRestoreIsNeverServed() throws IOException {
        tally.assertFails(2, "no client 'nobody'", "restore", backup, "--revoke", "nobody");
        tally.succeed("restore", backup, "--new-secret", "--revoke", "admin");
        assertThat(tally.succeed("client", "list")).startsWith("app\t").contains("admin-2\twrite: prune:");
        tally.succeed("client", "update", stolen.clientConfig().toString());
        try (Node node = Nodes.start(home, 2)) {
            tally.assertFails(
                    2,
                    "revoked",
                    "put",
                    "foo",
                    "0",
                    "--config",
                    stolen.clientConfig().toString(),
                    "--address",
                    addressOf(node));
            assertHoldsTheBackup(tally);
        }
    }

    @Test
    void aBackupOfTheFirstReleaseGetsANewSecret() throws IOException {
        Path fixtures = Prerequisites.ROOT.resolve("tests/src/test/fixtures");
        var scans = new ArrayList<String>();
        for (String option : List.of("--new-secret=false", "--new-secret")) {
            Commands fresh = commandsIn(option);
            Files.createDirectory(fresh.home().root());
            Directories.copy(fixtures.resolve("home-1/owner"), fresh.home().owner());
            Files.copy(fixtures.resolve("home-1/trust/secret"), fresh.home().ownerSecretFile());
            fresh.succeed("restore", fixtures.resolve("home-1.backup").toString(), option);
            try (Node node = Nodes.start(
                    fresh.home(),
                    fresh.home().readClusterFile().topology().shards().size())) {
                scans.add(fresh.succeed("scan", "--json"));
            }
        }
        assertThat(scans.get(1)).isNotEmpty().isEqualTo(scans.get(0));
    }

    @Test
    void aMoveToEnclavesReplacesTheSecretAndANewSecretAdmitsNoBuild() throws IOException {
        tally.assertFails(2, "only a cluster", "restore", backup, "--placement", "occlum");
        Commands owner = commandsIn("cluster");
        Files.createDirectory(owner.home().root());
        Directories.copy(home.owner(), owner.home().owner());
        String hosts =
                Host.local(3).stream().map(host -> host.client().toString()).collect(Collectors.joining(","));
        owner.succeed("restore", backup, "--placement", "occlum", "--hosts", hosts);
        Topology moved = owner.home().readClusterFile().topology();
        assertThat(moved.placement()).isEqualTo(Placement.OCCLUM);
        assertThat(moved.shards())
                .doesNotContainAnyElementsOf(home.readClusterFile().topology().shards());
        assertThat(owner.home().node(0).trust()).doesNotExist();

        owner.succeed("cluster", "admit", "--mrenclave", "ab".repeat(32), "--mrsigner", "cd".repeat(32));
        assertThat(owner.home().clusterFile()).content().contains("\nenclave ");
        owner.succeed("restore", backup, "--new-secret");
        assertThat(owner.home().clusterFile())
                .content()
                .contains("placement occlum")
                .doesNotContain("\nenclave ");
    }

    @Test
    @Tag("long")
    void aStoreMovesToTheProcessPlacementAndItsTlsClientsFollow() throws Exception {
        try (JavaProcess server = serveWithTls()) {
            Files.copy(home.clientConfig(), directory.resolve("tls.conf"));
        }
        Commands.Ran moved = tally.run("restore", backup, "--placement", "process");
        assertThat(moved.err()).contains("could read the secret until now");
        tally.succeed("restore", backup, "--new-secret");
        try (JavaProcess server = serveWithTls()) {
            assertThat(tally.succeed("status")).contains("process");
            assertHoldsTheBackup(tally);
            Contact contact = Secrets.readClientConfig(home).contact();
            assertThat(contact.authority())
                    .isNotEqualTo(Home.parse(directory.resolve("tls.conf"), ClientConfig::parse)
                            .contact()
                            .authority());
            tally.succeed("client", "update", pathOf("tls.conf"));
            assertThat(tally.succeed(
                            "get",
                            "foo",
                            "--config",
                            pathOf("tls.conf"),
                            "--address",
                            contact.addresses().get(0).toString()))
                    .isEqualTo("1\n");
            assertThat(server.terminate()).isZero();
        }
    }

    private JavaProcess serveWithTls() throws IOException, InterruptedException {
        return JavaProcess.tally(List.of(), directory, home, "serve", "--port", "0", "--tls")
                .awaitOutput("ready on");
    }
}
