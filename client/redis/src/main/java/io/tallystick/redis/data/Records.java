package io.tallystick.redis.data;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tallystick.client.Entry;
import io.tallystick.client.Outcome;
import io.tallystick.client.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * The records as a batch sees them: the loaded records, overlaid with the batch's writes. A command is a pure
 * function of these. A command that needs a missing record is interrupted, and runs again after the load.
 */
final class Records {
    private static final long COPIED_BYTES = 48 << 20;
    private static final long HELD_BYTES = 2 * COPIED_BYTES;
    private static final int MAX_ROUNDS = 1000;

    /** What an entry of a page is taken to hold besides its key and value. */
    private static final long ENTRY_BYTES = 64;

    private record PageName(RecordKeys.Space space, long cursor, int count) {}

    /** The one time that all runs of the batch see, so that a key which a script names after it stays the same. */
    final long now;

    private final Store store;
    private final Map<String, Optional<Entry>> loaded = new LinkedHashMap<>();
    private final Map<PageName, ScanPage> pages = new HashMap<>();
    private final Set<PageName> pagesOfKeys = new HashSet<>();
    private final Map<String, Optional<Entry>> nodes = new HashMap<>();
    private final Set<String> missingNodes = new HashSet<>();
    private final Set<String> missing = new LinkedHashSet<>();
    private final Set<PageName> missingPages = new HashSet<>();
    private final NavigableMap<String, Optional<byte[]>> written = new TreeMap<>();
    private final List<String> newParts = new ArrayList<>();
    private final long seed = ThreadLocalRandom.current().nextLong();
    private final AtomicLong heldBytes = new AtomicLong();
    private int draws;
    private int rounds;
    private int loads;
    private long readBytes;
    private long writtenBytes;

    Records(Store store) {
        this.store = store;
        this.now = store.now();
    }

    SplittableRandom random() {
        return new SplittableRandom(seed + draws++);
    }

    /** Makes an id for a container's parts. Nothing is stored under a new id yet, so they are never fetched. */
    String newPartsId(String key) {
        String id = RecordKeys.newPartsId(key);
        newParts.add(RecordKeys.fields(id).prefix());
        return id;
    }

    private boolean isNewPart(String key) {
        return newParts.stream().anyMatch(key::startsWith);
    }

    void need(List<String> keys) {
        List<String> unknown = keys.stream().filter(key -> !isKnown(key)).toList();
        if (!unknown.isEmpty()) {
            missing.addAll(unknown);
            throw new NotLoadedException();
        }
    }

    boolean isKnown(String key) {
        return loaded.containsKey(key) || written.containsKey(key) || isNewPart(key);
    }

    boolean isWritten(String key) {
        return written.containsKey(key);
    }

    /** The record as it was loaded, ignoring the batch's writes. */
    Optional<Entry> entry(String key) {
        Optional<Entry> entry = loaded.get(key);
        if (entry == null) {
            missing.add(key);
            throw new NotLoadedException();
        }
        return entry;
    }

    Optional<byte[]> get(String key) {
        Optional<byte[]> value = peek(key);
        value.ifPresent(bytes -> copied(bytes.length));
        return value;
    }

    /** Like {@link #get}, for a caller that keeps nothing of the value. */
    Optional<byte[]> peek(String key) {
        Optional<byte[]> value = written.get(key);
        if (value == null) {
            value = isNewPart(key) ? Optional.empty() : entry(key).map(Entry::value);
        }
        return value;
    }

    /** A node of a {@link Forest}, of about this length. The caller checks that it goes with the key that was loaded. */
    byte[] node(String key, int length) {
        Optional<byte[]> value = written.get(key);
        if (value == null) {
            Optional<Entry> entry = nodes.get(key);
            if (entry == null) {
                copied(missingNodes.add(key) ? length : 0);
                throw new NotLoadedException();
            }
            value = entry.map(Entry::value);
        }
        copied(length);
        return value.orElseThrow(StaleException::new);
    }

    /** Stops a short request that names one large value many times from exhausting the heap. */
    void copied(long bytes) {
        readBytes += bytes;
        requireRoom();
    }

    private void requireRoom() {
        if (readBytes + writtenBytes > COPIED_BYTES) {
            throw new BatchTooLargeException();
        }
    }

    /** Runs work whose caller accounts for whatever it keeps of the records that were read. */
    <T> T releasingReads(Supplier<T> work) {
        long before = readBytes;
        T result = work.get();
        readBytes = before;
        return result;
    }

    /** Returns an action that takes back the writes made after this call. */
    Runnable savepoint() {
        var saved = new TreeMap<>(written);
        long savedBytes = writtenBytes;
        return () -> {
            written.clear();
            written.putAll(saved);
            writtenBytes = savedBytes;
        };
    }

    /** A page of a database's keys. No record's version stands for those, so the commit always compares the page. */
    ScanPage pageOfKeys(RecordKeys.Space space, long cursor, int count) {
        pagesOfKeys.add(new PageName(space, cursor, count));
        return page(space, cursor, count);
    }

    /** The commit compares only provisional pages, so any write to a page must also change a record that is compared. */
    ScanPage page(RecordKeys.Space space, long cursor, int count) {
        var name = new PageName(space, cursor, count);
        ScanPage page = isNewPart(space.prefix()) ? new ScanPage(Map.of(), 0) : pages.get(name);
        if (page == null) {
            missingPages.add(name);
            throw new NotLoadedException();
        }
        var records = new TreeMap<>(page.records());
        written.subMap(space.prefix(), space.prefix() + '~').forEach((key, value) -> {
            if (space.position(key) >= cursor && (page.next() == 0 || space.position(key) < page.next())) {
                value.ifPresentOrElse(bytes -> records.put(key, bytes), () -> records.remove(key));
            }
        });
        records.forEach((key, value) -> copied((long) key.length() + value.length));
        return new ScanPage(records, page.next());
    }

    void put(String key, byte[] value) {
        Optional<byte[]> replaced = written.put(key, Optional.of(value));
        writtenBytes += value.length - (replaced == null || replaced.isEmpty() ? 0 : replaced.get().length);
        requireRoom();
    }

    void delete(String key) {
        written.put(key, Optional.empty());
    }

    Set<String> writtenKeys() {
        return written.keySet();
    }

    boolean isComplete() {
        return missing.isEmpty() && missingNodes.isEmpty() && missingPages.isEmpty();
    }

    /** Counts what is kept from one run to the next, even after the command that read it has let go. */
    private Optional<Entry> held(Optional<Entry> entry) {
        entry.ifPresent(found -> heldBytes.addAndGet(found.value().length));
        return entry;
    }

    /** Fetches the missing records and pages, and discards the writes so that the commands can run again. */
    CompletableFuture<Void> load() {
        if (++rounds > MAX_ROUNDS) {
            throw new BatchTooLargeException(
                    "the script needed over " + MAX_ROUNDS
                            + " rounds of loading, one for each key that it did not declare; name those in KEYS, or read them with MGET");
        }
        if (heldBytes.get() > HELD_BYTES) {
            throw new BatchTooLargeException();
        }
        var calls = new ArrayList<CompletableFuture<?>>();
        if (!missing.isEmpty()) {
            List<String> keys = List.copyOf(missing);
            var gets = new Transaction();
            keys.forEach(key -> gets.get(RecordKeys.bytes(key)));
            calls.add(store.commit(gets).thenAccept(outcome -> {
                for (int i = 0; i < keys.size(); i++) {
                    loaded.put(keys.get(i), held(outcome.reads().get(i)));
                }
            }));
        }
        for (PageName name : missingPages) {
            calls.add(store.page(name.space, name.cursor, name.count).thenAccept(page -> {
                page.records().forEach((key, value) -> heldBytes.addAndGet(ENTRY_BYTES + key.length() + value.length));
                pages.put(name, page);
            }));
        }
        loads += calls.size();
        for (String key : missingNodes) {
            calls.add(store.get(key).thenAccept(entry -> nodes.put(key, held(entry))));
        }
        missing.clear();
        missingNodes.clear();
        draws = 0;
        missingPages.clear();
        written.clear();
        readBytes = 0;
        writtenBytes = 0;
        newParts.clear();
        return CompletableFuture.allOf(calls.toArray(CompletableFuture<?>[]::new));
    }

    /** Commits the writes if every loaded record is unchanged, and completes with whether it did. */
    CompletableFuture<Boolean> commit() {
        // A single transaction reads atomically, so a batch with one load and no writes needs no compare.
        // Nodes do not count as loads, since their stamps tie them to their key.
        if (written.isEmpty() && loads <= 1 && pagesOfKeys.isEmpty()) {
            return completedFuture(true);
        }
        var transaction = new Transaction();
        loaded.forEach((key, entry) -> entry.ifPresentOrElse(
                found -> transaction.ifVersion(found.key(), found.version()),
                () -> transaction.ifAbsent(RecordKeys.bytes(key))));
        // A key's version stands for its parts, but a provisional part may be false, and no write may rest on that.
        boolean comparesParts = store.isDeferred() && !written.isEmpty();
        if (comparesParts) {
            nodes.values()
                    .forEach(node -> node.ifPresent(found -> transaction.ifVersion(found.key(), found.version())));
        }
        pages.forEach((name, page) -> {
            if (comparesParts || pagesOfKeys.contains(name)) {
                page.source().ifPresent(transaction::ifUnchanged);
            }
        });
        written.forEach((key, value) -> value.ifPresentOrElse(
                bytes -> transaction.put(RecordKeys.bytes(key), bytes),
                () -> transaction.delete(RecordKeys.bytes(key))));
        return store.commit(transaction).thenApply(Outcome::succeeded);
    }

    /** Interrupts a command that needs a record which has not been fetched yet. */
    static final class NotLoadedException extends RuntimeException {
        NotLoadedException() {
            super(null, null, false, false);
        }
    }

    /** A container has changed since its key was loaded, so the batch must start again. */
    static final class StaleException extends RuntimeException {
        StaleException() {
            super(null, null, false, false);
        }
    }

    /** The commands that share a transaction have copied too many bytes to hold safely. A smaller batch may fit. */
    static final class BatchTooLargeException extends RuntimeException {
        BatchTooLargeException() {
            this("the command reads or writes too much at once; split it");
        }

        BatchTooLargeException(String message) {
            super(message, null, false, false);
        }
    }
}
