package io.tallystick.client;

import static java.util.Objects.requireNonNull;

import io.tallystick.protocol.bytes.Buffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A scan across shards. An entry is handed over only once every shard has proved that it holds nothing earlier in the
 * scan's direction, so a silent shard fails the scan rather than shortening it.
 */
final class MergedScan {
    static final int MAX_BYTES = 32 << 20;

    /** One shard's entries that are fetched and not yet handed over, and where its next request would start. */
    private static final class Cursor {
        final int shard;
        final ArrayDeque<Entry> fetched = new ArrayDeque<>();
        /** Null before the shard's first answer, and after its last. */
        byte @Nullable [] resumeKey;

        Cursor(int shard) {
            this.shard = shard;
        }

        /** No entry still to come from this shard is visited before this key. */
        byte[] bound() {
            return fetched.isEmpty()
                    ? requireNonNull(resumeKey)
                    : fetched.getFirst().sharedKey();
        }
    }

    private final Router router;
    private final Range range;
    private final Direction direction;
    private final int limit;
    private final Decoders.Decoder<Decoders.Part> decoder;
    private final List<Entry> entries = new ArrayList<>();
    private final List<Result<?>> parts = new ArrayList<>();
    private final PriorityQueue<Cursor> cursors;
    private final CompletableFuture<Result<Scan>> future = new CompletableFuture<>();
    private long bytes;

    private MergedScan(Router router, Range range, Direction direction, int limit, EntryReader reader) {
        this.router = router;
        this.range = range;
        this.direction = direction;
        this.cursors = new PriorityQueue<>((a, b) -> direction.compare(a.bound(), b.bound()));
        this.limit = limit;
        this.decoder = Decoders.scan(reader);
    }

    static CompletableFuture<Result<Scan>> start(
            Router router, Range range, Direction direction, int limit, EntryReader reader) {
        var scan = new MergedScan(router, range, direction, limit, reader);
        scan.fetch(range.shards(router.topology()).stream().map(Cursor::new).toList());
        return router.track(scan.future);
    }

    private void fetch(List<Cursor> empty) {
        int wanted = limit - entries.size();
        // Keys spread evenly, so a little over an even share from each shard is nearly always enough.
        int share = (int) Math.min(wanted, wanted * 5L / 4 / (cursors.size() + empty.size()) + 4);
        byte[] rows = new Buffer().i32(share).toArray();
        var calls = new ArrayList<CompletableFuture<Result<Decoders.Part>>>();
        for (Cursor cursor : empty) {
            Range rest = cursor.resumeKey == null ? range : direction.rest(range, cursor.resumeKey);
            byte[] request = direction.op.request(rest.lower(), rest.upper(), rows);
            calls.add(router.send(cursor.shard, request, false, decoder));
        }
        Router.forwardFailure(Router.gather(calls).thenAccept(result -> take(empty, result)), future);
    }

    private void take(List<Cursor> asked, Result<List<Decoders.Part>> answers) {
        parts.add(answers);
        for (int i = 0; i < asked.size(); i++) {
            Cursor cursor = asked.get(i);
            cursor.fetched.addAll(answers.value().get(i).entries);
            cursor.resumeKey = answers.value().get(i).resumeKey;
            requeue(cursor);
        }
        while (!cursors.isEmpty() && entries.size() < limit && bytes < MAX_BYTES) {
            Cursor first = cursors.remove();
            if (first.fetched.isEmpty()) {
                fetch(List.of(first));
                return;
            }
            bytes += first.fetched.getFirst().size();
            entries.add(first.fetched.remove());
            requeue(first);
        }
        byte[] resumeKey = cursors.isEmpty() ? null : cursors.element().bound();
        future.complete(Result.of(new Scan(range, direction, entries, resumeKey), parts));
    }

    private void requeue(Cursor cursor) {
        if (!cursor.fetched.isEmpty() || cursor.resumeKey != null) {
            cursors.add(cursor);
        }
    }
}
