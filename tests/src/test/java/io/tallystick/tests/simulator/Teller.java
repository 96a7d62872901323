package io.tallystick.tests.simulator;

import static io.tallystick.tests.support.TestCluster.bytes;

import io.tallystick.client.Entry;
import io.tallystick.client.Outcome;
import io.tallystick.client.Result;
import io.tallystick.client.Scan;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.client.Version;
import io.tallystick.tests.support.Scheduler;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Writes from what it was shown, without waiting for that to be final, in each way that the client's manual allows. */
final class Teller extends User {
    /** The folders of accounts that a client has a grant for. They share a tag, and so a shard. */
    record Role(List<String> reads, List<String> writes) {
        static final Role ADMIN = new Role(FOLDERS, FOLDERS);
        static final Role CLERK = new Role(FOLDERS.subList(1, 3), FOLDERS.subList(2, 3));
    }

    private static final List<String> FOLDERS = List.of("a{bank}/", "b{bank}/", "c{bank}/", "d{bank}/");
    private static final int ACCOUNTS = 6;
    /** A teller's name and an amount. */
    private static final Pattern BALANCE = Pattern.compile("#\\d/-?\\d{1,6}");

    private final Role role;
    private final Books books;

    Teller(String name, Role role, Books books, Scheduler scheduler, Random random, Supplier<Tallystick> connect) {
        super(name, Runnable::run, scheduler::schedule, random, connect);
        this.role = role;
        this.books = books;
    }

    @Override
    CompletableFuture<?> call() {
        // Now and then it reads beyond its grant, and must be shown nothing.
        String source = any(random.nextInt(20) == 0 ? FOLDERS : role.reads);
        String own = any(role.writes);
        return switch (random.nextInt(12)) {
            case 0, 1, 2, 3 -> transfer(own);
            case 4, 5 -> openAndTopUp(account(own));
            case 6, 7 -> total(part(source), account(own));
            case 8 -> closeOddAccounts(part(own));
            case 9 -> sweep(part(own));
            case 10 -> copyOnceFinal(account(source), account(own));
            default -> count(part(source));
        };
    }

    // Jobs.

    private CompletableFuture<?> transfer(String folder) {
        String from = account(folder);
        String to = account(folder);
        var order = new Order(Span.prefix(folder));
        return read(from)
                .thenCombine(read(to), (payer, payee) -> {
                    guard(order, from, payer);
                    guard(order, to, payee);
                    return order.put(from, add(payer, -10)).put(to, add(payee, 10));
                })
                .thenCompose(this::commitSoon);
    }

    /** The second write is guarded by the version that the first was given. */
    private CompletableFuture<?> openAndTopUp(String key) {
        int amount = random.nextInt(1000);
        return commit(new Order(Span.of(key)).put(key, balance(amount)))
                .thenCompose(opened -> commitSoon(new Order(Span.of(key))
                        .ifVersion(key, balance(amount), opened.version().orElseThrow())
                        .put(key, balance(amount + 1))));
    }

    private CompletableFuture<?> total(Span span, String key) {
        return scan(span).thenCompose(scan -> {
            int sum = scan.entries().stream().mapToInt(Teller::amount).sum();
            return commitSoon(new Order(Span.of(key)).ifUnchanged(span, scan).put(key, balance(sum % 1000)));
        });
    }

    private CompletableFuture<?> closeOddAccounts(Span span) {
        return scan(span).thenCompose(scan -> {
            var order = new Order(span);
            scan.entries().stream()
                    .filter(entry -> amount(entry) % 2 != 0)
                    .forEach(entry -> order.ifVersion(entry).delete(entry));
            return commitSoon(order);
        });
    }

    /** All of the span is to go, whatever it holds, so there is nothing to compare. */
    private CompletableFuture<?> sweep(Span span) {
        return scan(span).thenCompose(scan -> {
            var order = new Order(span);
            scan.entries().forEach(order::delete);
            Optional<Span> rest = span.restAfter(scan);
            return commitSoon(order).thenCompose(swept -> rest.map(this::sweep).orElseGet(CompletableFuture::allOf));
        });
    }

    /** A version that has been text is only a number, which is enough once its read is final. */
    private CompletableFuture<?> copyOnceFinal(String from, String to) {
        return get(from).thenCompose(Result::whenFinal).thenCompose(shown -> {
            var order = new Order(Span.of(to));
            shown.ifPresent(entry -> order.ifVersion(
                    from, entry.text(), Version.parse(entry.version().toString())));
            return commitSoon(order.put(to, add(shown, 0)));
        });
    }

    private void guard(Order order, String key, Optional<Entry> shown) {
        if (shown.isEmpty()) {
            order.ifAbsent(key);
        } else if (random.nextInt(4) == 0) {
            order.ifValue(shown.get());
        } else {
            order.ifVersion(shown.get());
        }
    }

    // Calls, each entered in the books.

    /** By any of the calls that return an entry. */
    private CompletableFuture<Optional<Entry>> read(String key) {
        return switch (random.nextInt(6)) {
            case 0 ->
                scan(Span.of(key)).thenApply(scan -> scan.entries().stream().findFirst());
            case 1 -> getInTransaction(key);
            case 2 -> getInOrder(key);
            default -> get(key).thenApply(Result::value);
        };
    }

    private CompletableFuture<Result<Optional<Entry>>> get(String key) {
        long invoked = books.tick();
        return client.getAsync(bytes(key)).thenApply(result -> {
            shown(key, Claim.Contents.of(key, result.value()), invoked, result);
            return result;
        });
    }

    private CompletableFuture<Optional<Entry>> getInTransaction(String key) {
        long invoked = books.tick();
        return client.commitAsync(new Transaction().get(bytes(key))).thenApply(result -> {
            Optional<Entry> entry = result.value().reads().get(0);
            shown(key, Claim.Contents.of(key, entry), invoked, result);
            return entry;
        });
    }

    /** This read is logged, since an order writes to the journal. */
    private CompletableFuture<Optional<Entry>> getInOrder(String key) {
        var order = new Order(Span.of(key));
        order.transaction.get(bytes(key));
        return commit(order).thenApply(outcome -> {
            order.given(Claim.Contents.of(key, outcome.reads().get(0)));
            return outcome.reads().get(0);
        });
    }

    private CompletableFuture<?> count(Span span) {
        long invoked = books.tick();
        return client.countAsync(span.range())
                .thenAccept(result -> shown(span.from(), new Claim.Count(span, result.value()), invoked, result));
    }

    private CompletableFuture<Scan> scan(Span span) {
        long invoked = books.tick();
        int limit = 1 + random.nextInt(ACCOUNTS + 2);
        boolean reverse = random.nextInt(3) == 0;
        var call = reverse ? client.reverseScanAsync(span.range(), limit) : client.scanAsync(span.range(), limit);
        return call.thenApply(result -> {
            Scan scan = result.value();
            if (!isWithin(span, reverse, limit, scan)) {
                books.trespassed("a scan of " + span + " showed " + scan.entries() + " and left " + scan.rest());
            }
            shown(span.from(), Claim.Contents.of(span.coveredBy(scan), scan.entries()), invoked, result);
            return scan;
        });
    }

    /** Whether its keys, and then the part that it leaves, follow its direction and stay inside the span. */
    private static boolean isWithin(Span span, boolean reverse, int limit, Scan scan) {
        Span left = span;
        for (Entry entry : scan.entries()) {
            String key = Span.text(entry.key());
            if (!left.contains(key)) {
                return false;
            }
            left = reverse ? new Span(span.from(), key) : new Span(Span.of(key).to(), span.to());
        }
        return scan.entries().size() <= limit
                && span.restAfter(scan).map(left::encloses).orElse(true);
    }

    private void shown(String firstKey, Claim claim, long invoked, Result<?> result) {
        if (role.reads.stream().noneMatch(firstKey::startsWith)) {
            books.trespassed(role + " has no grant for " + claim);
        }
        books.shown(claim, invoked, result);
    }

    /** The host may crash while the teller thinks. */
    private CompletableFuture<Outcome> commitSoon(Order order) {
        var thought = new CompletableFuture<Order>();
        later.accept(() -> thought.complete(order), (long) random.nextInt(1 + random.nextInt(20_000_000)));
        return thought.thenCompose(this::commit);
    }

    private CompletableFuture<Outcome> commit(Order order) {
        books.enter(order);
        return client.commitAsync(order.transaction).thenApply(result -> {
            order.answered = books.tick();
            order.result = result;
            whenLost(result, () -> order.reportedLost = true);
            var failed = result.value().failedCompare();
            failed.ifPresent(index -> books.shown(new Claim.FirstToFail(order.premises, index), order.invoked, result));
            return result.value();
        });
    }

    // Accounts.

    private String account(String folder) {
        return folder + random.nextInt(ACCOUNTS);
    }

    private Span part(String folder) {
        int from = random.nextInt(ACCOUNTS);
        return random.nextBoolean()
                ? Span.prefix(folder)
                : new Span(folder + from, folder + random.nextInt(from + 1, ACCOUNTS + 1));
    }

    private String any(List<String> folders) {
        return folders.get(random.nextInt(folders.size()));
    }

    private String balance(int amount) {
        return name + "/" + amount;
    }

    private String add(Optional<Entry> account, int amount) {
        return balance(account.map(Teller::amount).orElse(0) + amount);
    }

    private static int amount(Entry account) {
        String text = account.text();
        return BALANCE.matcher(text).matches() ? Integer.parseInt(text.substring(text.indexOf('/') + 1)) : 0;
    }
}
