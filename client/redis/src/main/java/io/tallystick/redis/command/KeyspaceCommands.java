package io.tallystick.redis.command;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tallystick.redis.data.Database;
import io.tallystick.redis.data.RecordKeys;
import io.tallystick.redis.data.ScanPage;
import io.tallystick.redis.data.Store;
import io.tallystick.redis.data.Value;
import io.tallystick.redis.wire.ErrorReply;
import io.tallystick.redis.wire.Glob;
import io.tallystick.redis.wire.Reply;
import io.tallystick.redis.wire.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Commands that go over all the keys of a database. Outside a script, each is a sequence of requests to every shard, and not a snapshot. */
final class KeyspaceCommands {
    private static final long LISTED_BYTES = 32 << 20;
    private static final int REMOVED_TOGETHER = 1000;
    private static final int DRAWN_AMONG = 16;
    private static final long CURSORS = 1L << 48;

    /** The most keys in the ranges that a transaction compares. */
    private static final int COMPARED_KEYS = 100_000;

    private KeyspaceCommands() {}

    static List<Command> all() {
        return List.of(
                Command.keyless("scan", -2, new Command.Alone(KeyspaceCommands::scan)),
                Command.keyless("keys", 2, new Command.Alone(KeyspaceCommands::keys)),
                Command.keyless(
                        "dbsize", 1, new Command.Alone((client, request) -> count(client.store(), client.database))),
                Command.keyless("randomkey", 1, new Command.Alone((client, request) -> randomKey(client))),
                new Command("flushdb", -1, true, 0, 0, new Command.Alone(KeyspaceCommands::flush)),
                new Command("flushall", -1, true, 0, 0, new Command.Alone(KeyspaceCommands::flush)));
    }

    private static CompletableFuture<Reply> scan(Client client, Request request) {
        long cursor = ScanOptions.cursor(request, 1);
        var options = new ScanOptions(request, 2, true);
        Store store = client.store();
        RecordKeys.Space keys = RecordKeys.keys(client.database);
        return store.page(keys, cursor, options.count)
                .thenApply(page -> ScanOptions.reply(
                        page.next(), matching(store.now(), keys, page, options.pattern, options.type)));
    }

    /** SCAN as a step of a script's transaction. */
    static Reply scanAtomically(Database db, Request request) {
        long cursor = ScanOptions.cursor(request, 1);
        var options = new ScanOptions(request, 2, true);
        ScanPage page = db.scan(cursor, options.count);
        RecordKeys.Space keys = RecordKeys.keys(db.index());
        return ScanOptions.reply(page.next(), matching(db.now(), keys, page, options.pattern, options.type));
    }

    /** KEYS as a step of a script's transaction. */
    static Reply keysAtomically(Database db, Request request) {
        ScanPage page = db.scan(0, COMPARED_KEYS);
        if (page.next() != 0) {
            throw new ErrorReply("ERR in a script, KEYS takes a database of up to " + COMPARED_KEYS
                    + " keys and 32 MiB; use SCAN outside the script");
        }
        return Reply.array(matching(db.now(), RecordKeys.keys(db.index()), page, new Glob(request.text(1)), null));
    }

    private static CompletableFuture<Reply> keys(Client client, Request request) {
        var found = new ArrayList<Reply>();
        var bytes = new AtomicLong();
        Consumer<List<Reply>> collect = keys -> {
            if (bytes.addAndGet(Reply.array(keys).size()) > LISTED_BYTES) {
                throw new ErrorReply("ERR too many keys match for one reply; use SCAN");
            }
            found.addAll(keys);
        };
        return listKeys(client.store(), client.database, new Glob(request.text(1)), collect)
                .thenApply(done -> Reply.array(found));
    }

    /** The store can count without sending the values, but it cannot tell which keys have expired. */
    private static CompletableFuture<Reply> count(Store store, int database) {
        var live = new AtomicLong();
        return store.page(RecordKeys.expiries(database), 0, 1)
                .thenCompose(notes -> notes.records().isEmpty()
                        ? store.countKeys(database)
                        : listKeys(store, database, new Glob("*"), keys -> live.addAndGet(keys.size()))
                                .thenApply(done -> live.get()))
                .thenApply(Reply::number);
    }

    private static CompletableFuture<Reply> flush(Client client, Request request) {
        if (request.count() > 2
                || (request.count() == 2 && !Set.of("sync", "async").contains(request.keyword(1)))) {
            throw ErrorReply.syntax();
        }
        IntStream databases = request.keyword(0).equals("flushall")
                ? IntStream.range(0, RecordKeys.DATABASES)
                : IntStream.of(client.database);
        return CompletableFuture.allOf(databases
                        .mapToObj(database -> flush(client.store(), database))
                        .toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> Reply.OK);
    }

    private static CompletableFuture<Reply> flush(Store store, int database) {
        RecordKeys.Space keys = RecordKeys.keys(database);
        return eachPage(
                cursor -> store.finalPage(keys, cursor, REMOVED_TOGETHER),
                0,
                page -> CompletableFuture.allOf(page.records().keySet().stream()
                        .map(record -> store.remove(database, keys.name(record)))
                        .toArray(CompletableFuture<?>[]::new)));
    }

    private static CompletableFuture<Reply> randomKey(Client client) {
        RecordKeys.Space keys = RecordKeys.keys(client.database);
        return keyAfter(client.store(), keys, ThreadLocalRandom.current().nextLong(CURSORS))
                .thenCompose(key -> key.equals(Reply.NIL) ? keyAfter(client.store(), keys, 0) : completedFuture(key));
    }

    /** One of the first few unexpired keys from a cursor on, or nil. */
    private static CompletableFuture<Reply> keyAfter(Store store, RecordKeys.Space keys, long cursor) {
        return store.page(keys, cursor, DRAWN_AMONG).thenCompose(page -> {
            List<Reply> live = matching(store.now(), keys, page, new Glob("*"), null);
            if (!live.isEmpty()) {
                return completedFuture(live.get(ThreadLocalRandom.current().nextInt(live.size())));
            }
            return page.next() == 0 ? completedFuture(Reply.NIL) : keyAfter(store, keys, page.next());
        });
    }

    /** Gives the action all the unexpired keys that match, a page at a time. */
    private static CompletableFuture<Reply> listKeys(
            Store store, int database, Glob pattern, Consumer<List<Reply>> action) {
        RecordKeys.Space keys = RecordKeys.keys(database);
        return eachPage(cursor -> store.page(keys, cursor, ScanOptions.MAX_COUNT), 0, page -> {
            action.accept(matching(store.now(), keys, page, pattern, null));
            return completedFuture(page);
        });
    }

    private static CompletableFuture<Reply> eachPage(
            LongFunction<CompletableFuture<ScanPage>> pages,
            long cursor,
            Function<ScanPage, CompletableFuture<?>> action) {
        return pages.apply(cursor).thenCompose(page -> {
            long next = page.next();
            return action.apply(page)
                    .thenCompose(done -> next == 0 ? completedFuture(Reply.OK) : eachPage(pages, next, action));
        });
    }

    private static List<Reply> matching(
            long now, RecordKeys.Space space, ScanPage page, Glob pattern, @Nullable String type) {
        var keys = new ArrayList<Reply>();
        page.records().forEach((record, stored) -> {
            String key = space.name(record);
            Value value = pattern.matches(key) ? Value.live(stored, now) : null;
            if (value != null && (type == null || type.equals(value.kind().type))) {
                keys.add(Reply.bulk(key));
            }
        });
        return keys;
    }
}
