package io.tallystick.tests.simulator;

import static io.tallystick.tests.support.TestCluster.bytes;

import io.tallystick.client.Entry;
import io.tallystick.client.Fate;
import io.tallystick.client.LimitExceededException;
import io.tallystick.client.Outcome;
import io.tallystick.client.OutcomeUnknownException;
import io.tallystick.client.Range;
import io.tallystick.client.Result;
import io.tallystick.client.SimulatedNetwork;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.client.UnavailableException;
import io.tallystick.tests.simulator.Coverage.Count;
import io.tallystick.tests.simulator.Trades.Trade;
import io.tallystick.tests.support.Scheduler;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Runs transactions on keys of any shards, and now and then dies at some step of one. */
final class Trader extends User {
    static final String PREFIX = "T";
    static final List<String> KEYS =
            IntStream.range(0, 8).mapToObj(n -> PREFIX + n).toList();

    private final Trades trades;
    private final Supplier<Tallystick> connect;
    private final Coverage coverage;

    Trader(
            String name,
            Trades trades,
            Coverage coverage,
            Scheduler scheduler,
            Random random,
            Supplier<Tallystick> connect) {
        super(name, Runnable::run, scheduler::schedule, random, connect);
        this.trades = trades;
        this.coverage = coverage;
        this.connect = connect;
    }

    @Override
    CompletableFuture<?> call() {
        var shuffled = new ArrayList<>(KEYS);
        Collections.shuffle(shuffled, random);
        List<String> keys = shuffled.subList(0, 2 + random.nextInt(3));
        return switch (random.nextInt(8)) {
            case 0 -> get(keys.get(0));
            case 1 -> readTogether(keys);
            case 2 -> writeAfterScan(keys.get(0));
            default -> readAndWrite(keys);
        };
    }

    private static String text(Optional<Entry> entry) {
        return entry.map(Entry::text).orElse("");
    }

    private CompletableFuture<?> get(String key) {
        Trade trade = trades.begin();
        return client.getAsync(bytes(key)).thenAccept(result -> {
            trade.read.put(key, text(result.value()));
            trade.answered = trades.tick();
            trade.succeeded = result::isFinal;
        });
    }

    private CompletableFuture<?> readTogether(List<String> keys) {
        return commit(trades.begin(), new Transaction(), keys);
    }

    /** Compares every key, but writes only some, so that a missing read lock would show as write skew. */
    private CompletableFuture<?> readAndWrite(List<String> keys) {
        List<CompletableFuture<Result<Optional<Entry>>>> reads =
                keys.stream().map(key -> client.getAsync(bytes(key))).toList();
        return CompletableFuture.allOf(reads.toArray(CompletableFuture<?>[]::new))
                .thenCompose(none -> {
                    Trade trade = trades.begin();
                    var transaction = new Transaction();
                    var gets = new ArrayList<String>();
                    for (int i = 0; i < keys.size(); i++) {
                        String key = keys.get(i);
                        Optional<Entry> shown = reads.get(i).join().value();
                        if (i > 1 && random.nextInt(3) == 0) {
                            gets.add(key);
                            continue;
                        }
                        trade.read.put(key, text(shown));
                        shown.ifPresentOrElse(
                                entry -> transaction.ifVersion(key, entry.version()), () -> transaction.ifAbsent(key));
                        if (i == 0 || random.nextInt(4) > 0) {
                            write(trade, transaction, key);
                        }
                    }
                    return commit(trade, transaction, gets);
                });
    }

    private CompletableFuture<?> writeAfterScan(String key) {
        return client.scanAsync(Range.prefix(PREFIX), Integer.MAX_VALUE).thenCompose(scan -> {
            Trade trade = trades.begin();
            KEYS.forEach(each -> trade.read.put(each, ""));
            scan.value().entries().forEach(entry -> trade.read.put(Span.text(entry.key()), entry.text()));
            var transaction = new Transaction().ifUnchanged(scan.value());
            write(trade, transaction, key);
            return commit(trade, transaction, List.of());
        });
    }

    private static void write(Trade trade, Transaction transaction, String key) {
        trade.written.add(key);
        transaction.put(key, trade.read.get(key) + trade.name);
    }

    private CompletableFuture<?> commit(Trade trade, Transaction transaction, List<String> gets) {
        gets.forEach(transaction::get);
        if (random.nextInt(6) == 0) {
            Tallystick doomed = client;
            later.accept(() -> die(doomed), (long) random.nextInt(1 + random.nextInt(40_000_000)));
        }
        return client.commitAsync(transaction)
                .thenAccept(result -> answered(trade, result, gets))
                .exceptionallyCompose(thrown -> {
                    Throwable failure = thrown instanceof CompletionException ? thrown.getCause() : thrown;
                    trade.failed =
                            () -> failure instanceof UnavailableException || failure instanceof LimitExceededException;
                    if (failure instanceof OutcomeUnknownException unknown
                            && unknown.transactionId().isPresent()) {
                        var asked = new CompletableFuture<Void>();
                        later.accept(() -> asked.complete(null), (long) random.nextInt(50_000_000));
                        return asked.thenCompose(now -> client.outcomeOfAsync(
                                        unknown.transactionId().get()))
                                .thenAccept(fate -> learned(trade, fate));
                    }
                    return CompletableFuture.failedFuture(failure);
                });
    }

    private void answered(Trade trade, Result<Outcome> result, List<String> gets) {
        Outcome outcome = result.value();
        trade.answered = trades.tick();
        trade.succeeded = () -> result.isFinal() && outcome.succeeded();
        trade.failed = () -> result.isFinal() && !outcome.succeeded();
        for (int i = 0; i < outcome.reads().size(); i++) {
            trade.read.put(gets.get(i), text(outcome.reads().get(i)));
        }
    }

    private void learned(Trade trade, Fate fate) {
        trade.succeeded = () -> fate == Fate.COMMITTED;
        trade.failed = () -> fate == Fate.ABORTED;
        trade.answered = fate == Fate.COMMITTED ? trades.tick() : History.NEVER;
        coverage.add(Count.FATES_LEARNED, 1);
    }

    /** The client says no more to any shard, and a new one with the same key takes its place. */
    private void die(Tallystick doomed) {
        if (doomed.equals(client)) {
            client = connect.get();
            SimulatedNetwork.abandon(doomed);
            coverage.add(Count.DEAD_TRADERS, 1);
        }
    }
}
