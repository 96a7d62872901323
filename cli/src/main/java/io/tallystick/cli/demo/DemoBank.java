package io.tallystick.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.client.Change;
import io.tallystick.client.DeniedException;
import io.tallystick.client.Entry;
import io.tallystick.client.Range;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** The demo's accounts and journal. */
record DemoBank(Tallystick client) {
    static final int ACCOUNTS = 10_000;
    static final String POOR = "0000000017";
    static final String RICH = "9999999999";

    static final String JOURNAL = "journal/";
    static final String FINE = JOURNAL + "0002";
    static final String HIDDEN_FINE = "nowhere/0002";

    private static final String MALLORY = "account/mallory";
    private static final int TELLERS = 256;

    private static byte[] key(int account) {
        return ("account/" + account).getBytes(UTF_8);
    }

    private static byte[] amount(long value) {
        return Long.toString(value).getBytes(UTF_8);
    }

    /** Opens the accounts, and returns their total balance. */
    long open() {
        IntStream.range(1, ACCOUNTS)
                .mapToObj(account -> client.putAsync(key(account), amount(1000)))
                .toList()
                .forEach(CompletableFuture::join);
        client.put(MALLORY, POOR);
        return total();
    }

    /** Makes random transfers for this long, and returns how many succeeded per second. */
    long transferFor(Duration time) {
        var random = new SplittableRandom();
        long start = System.nanoTime();
        long made = 0;
        while (System.nanoTime() - start < time.toNanos()) {
            List<CompletableFuture<Boolean>> calls = random.ints(TELLERS, 1, ACCOUNTS)
                    .mapToObj(from -> transfer(from, 1 + (from + random.nextInt(ACCOUNTS - 2)) % (ACCOUNTS - 1)))
                    .toList();
            made += calls.stream().filter(CompletableFuture::join).count();
        }
        return made * TimeUnit.SECONDS.toNanos(1) / (System.nanoTime() - start);
    }

    private CompletableFuture<Boolean> transfer(int from, int to) {
        var both = new Transaction().get(key(from)).get(key(to));
        return client.commitAsync(both).thenCompose(read -> {
            var transfer = new Transaction();
            for (int side = 0; side < 2; side++) {
                Entry account = read.value().reads().get(side).orElseThrow();
                long balance = Long.parseLong(account.text()) + (side == 0 ? -1 : 1);
                transfer.ifVersion(account.key(), account.version()).put(account.key(), amount(balance));
            }
            return client.commitAsync(transfer)
                    .thenApply(written -> written.value().succeeded());
        });
    }

    long total() {
        return client.scan(Range.prefix("account/"), ACCOUNTS + 1).value().entries().stream()
                .mapToLong(account -> Long.parseLong(account.text()))
                .sum();
    }

    long mallory() {
        return Long.parseLong(client.get(MALLORY).value().orElseThrow().text());
    }

    /** Returns the number of entries. */
    int writeJournal() {
        List<String> entries = List.of("Opened the books", "Fined Mallory 500", "Closed the day");
        for (int i = 0; i < entries.size(); i++) {
            client.put(JOURNAL + "000" + (i + 1), entries.get(i));
        }
        return entries.size();
    }

    /** Returns why it was refused. */
    String tryToRewriteFine() {
        try {
            client.put(FINE, "Fined Mallory 5");
        } catch (DeniedException e) {
            return String.valueOf(e.getMessage());
        }
        throw new IllegalStateException("an append-only key was rewritten; please report this");
    }

    Change historyOfFine() {
        List<Change> changes = client.ledger().history(FINE, 2).value().changes();
        if (changes.size() != 1) {
            throw new IllegalStateException("an append-only key has " + changes.size() + " writes; please report this");
        }
        return changes.get(0);
    }
}
