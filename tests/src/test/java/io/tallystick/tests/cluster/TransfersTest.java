package io.tallystick.tests.cluster;

import static io.tallystick.tests.cluster.Transfers.ACCOUNTS;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Entry;
import io.tallystick.client.Mode;
import io.tallystick.client.Range;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.node.Node;
import io.tallystick.tests.support.Commands;
import io.tallystick.tests.support.Eventually;
import io.tallystick.tests.support.Front;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Nodes;
import io.tallystick.tests.support.Ports;
import io.tallystick.tests.support.ReleasedClient;
import io.tallystick.tests.support.Resp;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Sixteen clients transfer between accounts on six shards of three real nodes: twelve in two processes, and four through a gateway. */
@Tag("long")
class TransfersTest extends HomeFixture {
    private static final int SHARDS = 6;
    private static final int BACKUPS = 10;
    private static final int GATEWAY_CLIENTS = 4;
    private static final long OPENING = 1000;

    private final List<JavaProcess> started = new ArrayList<>();
    private final List<JavaProcess> transferring = new ArrayList<>();
    private final Set<String> doneThroughGateway = ConcurrentHashMap.newKeySet();
    private Processes cluster;
    private int port;
    private volatile boolean stopping;

    @AfterEach
    void endProcesses() {
        stopping = true;
        started.forEach(JavaProcess::close);
        if (cluster != null) {
            cluster.close();
        }
    }

    @Test
    @Timeout(value = 20, unit = TimeUnit.MINUTES)
    void totalNeverChangesAndEachAcknowledgedTransferIsThereOnce() throws Exception {
        Path classes = Files.createDirectory(directory.resolve("auditor"));
        ReleasedClient.compile("Auditor", classes);
        cluster = new Processes(home, 3, "--shards", "" + SHARDS);
        cluster.restore();
        port = Ports.free();
        JavaProcess gateway = startGateway();
        openAccounts();
        var clients = new ArrayList<>(List.of(startClients(), startClients()));
        List<CompletableFuture<Void>> gatewayClients = Stream.generate(
                        () -> CompletableFuture.runAsync(this::useGateway, task -> new Thread(task).start()))
                .limit(GATEWAY_CLIENTS)
                .toList();

        releasedClientSeesNoErrorAndNothingStale(classes);

        for (int round = 0; round < BACKUPS; round++) {
            int victim = cluster.leaderOf(round % SHARDS);
            if (round % 2 == 0) {
                cluster.kill(victim);
            } else {
                gateway.close();
                gateway = startGateway();
            }
            clients.remove(0).close();
            clients.add(startClients());
            awaitMoreTransfers();
            tally.succeed("backup", pathOf("backup-" + round));
            assertThat(total()).isEqualTo(ACCOUNTS * OPENING);
            cluster.restore();
        }
        stopping = true;
        clients.forEach(JavaProcess::close);
        gatewayClients.forEach(CompletableFuture::join);

        Set<String> journal = audit(tally, port);
        assertThat(journal)
                .containsAll(printed(Transfers.DONE))
                .containsAll(doneThroughGateway)
                .doesNotContainAnyElementsOf(printed(Transfers.NOT_DONE));
        for (JavaProcess process : transferring) {
            assertThat(process.output()).doesNotContain("Exception");
        }
        cluster.assertNoAlarm();
        System.out.println(
                journal.size() + " transfers, " + doneThroughGateway.size() + " of them acknowledged by the gateway");
        gateway.close();
        cluster.close();

        int earlier = 0;
        for (int round = 0; round < BACKUPS; round++) {
            Set<String> restored = restoreAndAudit(round);
            assertThat(restored).hasSizeGreaterThan(earlier);
            assertThat(journal.containsAll(restored)).isTrue();
            earlier = restored.size();
        }
    }

    private JavaProcess startGateway() throws IOException, InterruptedException {
        started.add(JavaProcess.tally(home, "gateway", "--port", "" + port));
        return started.get(started.size() - 1).awaitOutput("ready");
    }

    private JavaProcess startClients() throws IOException {
        var process = new JavaProcess(
                directory,
                List.of(),
                System.getProperty("java.class.path"),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                Transfers.class.getName(),
                home.clientConfig().toString());
        started.add(process);
        transferring.add(process);
        return process;
    }

    private static Stream<String> accounts() {
        return IntStream.range(0, ACCOUNTS).mapToObj(account -> "account/" + account);
    }

    private void openAccounts() throws IOException {
        try (Tallystick store = cluster.client();
                var redis = new Resp(port)) {
            var opening = new Transaction();
            accounts().forEach(account -> opening.put(account, "" + OPENING));
            store.commit(opening);
            assertThat(redis.call(Stream.concat(
                                    Stream.of("MSET"), accounts().flatMap(account -> Stream.of(account, "" + OPENING)))
                            .toArray(String[]::new)))
                    .isEqualTo("+OK");
        }
    }

    private void useGateway() {
        var random = new Random();
        while (!stopping) {
            try (var redis = new Resp(port)) {
                for (Object reply = ""; !stopping && !reply.equals("closed"); ) {
                    String entry = "journal/" + UUID.randomUUID();
                    int from = random.nextInt(ACCOUNTS);
                    int to = random.nextInt(ACCOUNTS);
                    reply = redis.pipeline(List.of(
                                    List.of("MULTI"),
                                    List.of("DECRBY", "account/" + from, "7"),
                                    List.of("INCRBY", "account/" + to, "7"),
                                    List.of("SET", entry, from + " " + to + " 7"),
                                    List.of("EXEC")))
                            .get(4);
                    assertThat(reply.toString()).doesNotStartWith("-INTEGRITY");
                    if (reply instanceof List) {
                        doneThroughGateway.add(entry);
                    }
                }
            } catch (IOException killed) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
            }
        }
    }

    private void releasedClientSeesNoErrorAndNothingStale(Path classes) throws Exception {
        List<String> twins = List.of(cluster.keyOn(5, "twin"), cluster.keyOn(0, "twin"), cluster.keyOn(3, "twin"));
        Path stop = directory.resolve("stop");
        try (Tallystick store = cluster.client()) {
            raise(store, twins, 0);
            awaitMoreTransfers();
            String[] arguments = Stream.concat(
                            Stream.of(
                                    "-XX:TieredStopAtLevel=1",
                                    "Auditor",
                                    home.clientConfig().toString(),
                                    stop.toString(),
                                    "" + ACCOUNTS),
                            twins.stream())
                    .toArray(String[]::new);
            var auditor = new JavaProcess(directory, List.of(), classes + ":" + ReleasedClient.classPath(), arguments);
            started.add(auditor);
            for (int count = 1; auditor.isAlive() && !auditor.output().contains("round 40 "); count++) {
                raise(store, twins, count);
            }
            Files.createFile(stop);
            assertThat(auditor.awaitExit()).as(auditor.output()).isZero();
            assertThat(auditor.output()).doesNotContain("round 40 saw 0\n");
        }
    }

    private static void raise(Tallystick store, List<String> twins, int count) {
        var transaction = new Transaction();
        twins.forEach(twin -> transaction.put(twin, "" + count));
        store.commit(transaction);
    }

    /** The entries that clients printed with this start. A line that a kill cut short does not count. */
    private Set<String> printed(String start) throws IOException {
        var text = new StringBuilder();
        for (JavaProcess process : transferring) {
            String output = process.output();
            text.append(output, 0, output.lastIndexOf('\n') + 1);
        }
        return text.toString()
                .lines()
                .filter(line -> line.startsWith(start))
                .map(line -> line.substring(start.length()))
                .collect(Collectors.toSet());
    }

    private void awaitMoreTransfers() throws IOException {
        int direct = printed(Transfers.DONE).size();
        int throughGateway = doneThroughGateway.size();
        Eventually.holds(
                "transfers go through",
                () -> printed(Transfers.DONE).size() > direct + 30 && doneThroughGateway.size() > throughGateway + 3);
    }

    private long total() throws IOException {
        var all = new Transaction();
        accounts().forEach(all::get);
        try (Tallystick store = cluster.client()) {
            return store.commit(all).value().reads().stream()
                    .mapToLong(entry -> Long.parseLong(entry.orElseThrow().text()))
                    .sum();
        }
    }

    private Set<String> restoreAndAudit(int round) throws Exception {
        Commands restored = commandsIn("restored-" + round);
        Files.createDirectories(restored.home().owner());
        for (String file : List.of("key", "secret", "cluster.conf")) {
            Files.copy(home.owner().resolve(file), restored.home().owner().resolve(file));
        }
        restored.succeed("restore", pathOf("backup-" + round));
        try (Node node = Nodes.start(restored.home(), SHARDS);
                var gateway =
                        Front.start(restored.home().clientConfig(), Mode.ONLINE, Optional.empty(), Clock.systemUTC())) {
            return audit(restored, gateway.address().getPort());
        }
    }

    /** Checks that each set of accounts holds just what its journal says, and returns the entries of both journals. */
    private static Set<String> audit(Commands store, int gatewayPort) throws IOException {
        try (Tallystick client = Nodes.client(store.home(), Mode.ONLINE);
                var redis = new Resp(gatewayPort)) {
            Map<String, String> direct = Stream.of("account/", "journal/")
                    .flatMap(prefix -> client.scan(Range.prefix(prefix), Integer.MAX_VALUE).value().entries().stream())
                    .collect(Collectors.toMap(entry -> new String(entry.key(), StandardCharsets.UTF_8), Entry::text));
            var throughGateway = new ConcurrentHashMap<String, String>();
            List<String> keys = ((List<?>) redis.call("KEYS", "*"))
                    .stream().map(key -> key.toString().substring(1)).toList();
            List<Object> values =
                    redis.pipeline(keys.stream().map(key -> List.of("GET", key)).toList());
            IntStream.range(0, keys.size())
                    .forEach(i -> throughGateway.put(
                            keys.get(i), values.get(i).toString().substring(1)));
            return Stream.of(direct, throughGateway)
                    .flatMap(TransfersTest::checkedJournal)
                    .collect(Collectors.toSet());
        }
    }

    private static Stream<String> checkedJournal(Map<String, String> books) {
        List<String> journal = books.keySet().stream()
                .filter(key -> key.startsWith("journal/"))
                .toList();
        long[] balances = accounts().mapToLong(account -> OPENING).toArray();
        for (String entry : journal) {
            String[] words = books.get(entry).split(" ", -1);
            balances[Integer.parseInt(words[0])] -= Long.parseLong(words[2]);
            balances[Integer.parseInt(words[1])] += Long.parseLong(words[2]);
        }
        assertThat(accounts()
                        .mapToLong(account -> Long.parseLong(books.get(account)))
                        .toArray())
                .isEqualTo(balances);
        return journal.stream();
    }
}
