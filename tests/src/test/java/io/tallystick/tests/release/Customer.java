package io.tallystick.tests.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Range;
import io.tallystick.client.Scan;
import io.tallystick.client.Tallystick;
import io.tallystick.node.home.Home;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.ReleasedClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Runs the program {@code Shop}, compiled against the released client, and remembers what it last saw in the store. */
final class Customer {
    private static final String ENTRY = "entry: ";
    private static final int KEYS_OF_A_TRADE = 200;
    private static final String ANSWERS_IN_EACH_MODE = """
            insert: true
            insert again: false
            replace: true
            delete: true
            get: 3
            ifVersion: true
            ifVersion: false
            ifValue: true
            ifValue: false
            ifAbsent: true
            ifAbsent: false
            scan: 99
            ifUnchanged: true
            ifUnchanged: false
            count: 100
            receipt: READ
            till: 5
            """;

    private final Path classes;
    private final Home home;
    private final String releasedClient;
    private List<String> seen = List.of();
    private int trades;

    Customer(Path directory, Home home) throws IOException {
        this.classes = Files.createDirectory(directory.resolve("shop"));
        this.home = home;
        this.releasedClient = ReleasedClient.classPath();
        ReleasedClient.compile("Shop", classes);
    }

    /** With the released client's jars. Every answer must be right, and nothing that it saw before may have changed. */
    void trade() throws IOException, InterruptedException {
        tradeOn(releasedClient);
    }

    /** The same classes and state file, with this build's client. */
    void tradeWithUpgradedClient() throws IOException, InterruptedException {
        tradeOn(System.getProperty("java.class.path"));
    }

    private void tradeOn(String client) throws IOException, InterruptedException {
        try (JavaProcess shop = start(client, "trade", nameOf(++trades))) {
            assertThat(shop.awaitExit()).as(shop.output()).isZero();
            assertThat(shop.output()).contains(ANSWERS_IN_EACH_MODE.repeat(2) + ENTRY);
            List<String> now =
                    shop.output().lines().filter(line -> line.startsWith(ENTRY)).toList();
            assertThat(now).containsAll(seen).hasSizeGreaterThanOrEqualTo(seen.size() + KEYS_OF_A_TRADE);
            seen = now;
        }
    }

    /** Part of each key that the last trade wrote. */
    String lastTrade() {
        return nameOf(trades);
    }

    private static String nameOf(int trade) {
        return "trade-" + trade;
    }

    /** Returns once the released client has a write that is not final. It verifies when {@code signal} exists. */
    JavaProcess writeAndWaitFor(Path signal) throws IOException, InterruptedException {
        return start(releasedClient, "wait", signal.toString()).awaitOutput("waiting, final: false");
    }

    private JavaProcess start(String client, String command, String argument) throws IOException {
        return new JavaProcess(
                classes,
                List.of(),
                classes + ":" + client,
                "-XX:TieredStopAtLevel=1",
                "Shop",
                home.clientConfig().toString(),
                classes.resolve("state").toString(),
                command,
                argument);
    }

    /** This build's client must find exactly the keys, values and versions that the program saw last. */
    void assertWhole(Home store) throws IOException {
        var found = new ArrayList<String>();
        try (Tallystick client = Tallystick.builder(store.clientConfig())
                .timeout(Duration.ofSeconds(90))
                .open()) {
            for (Optional<Range> left = Optional.of(Range.all()); left.isPresent(); ) {
                Scan page = client.scan(left.get(), 1000).value();
                page.entries()
                        .forEach(entry -> found.add(ENTRY + Bytes.hex(entry.key()) + " " + Bytes.hex(entry.value())
                                + " " + entry.version()));
                left = page.rest();
            }
        }
        assertThat(found).isNotEmpty().isEqualTo(seen);
    }
}
