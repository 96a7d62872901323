package io.tallystick.redis.data;

import io.tallystick.client.Entry;
import io.tallystick.client.IntegrityViolationException;
import io.tallystick.client.Outcome;
import io.tallystick.client.Range;
import io.tallystick.client.Result;
import io.tallystick.client.Scan;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reclaims expired keys, old messages, and the parts of containers whose key is gone. It scans the notes of {@link RecordKeys} in
 * a loop, a page a second, or faster while many keys have expired. Several gateways can safely sweep one store at once.
 *
 * <p>Its client is deferred, so that an idle gateway does not make the shards keep short epochs. It therefore deletes
 * only if the entries that it read are unchanged, or after those reads have become final.
 */
public final class Sweeper implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(Sweeper.class);
    private static final int NOTES = 1000;
    private static final int FETCHED_TOGETHER = 64;
    private static final long MESSAGE_MILLIS = 60_000;

    private final Tallystick client;
    private final Clock clock;
    private final List<Round> expiries =
            List.of(new Round(RecordKeys.EXPIRIES.from(0)), new Round(Range.prefix(RecordKeys.LATER_EXPIRIES)));
    private final List<Round> owners =
            List.of(new Round(Range.prefix(OwnerNote.OF_PLAIN_HASHES)), new Round(Range.prefix(OwnerNote.OF_OTHERS)));
    private boolean alarmed;

    public Sweeper(Tallystick client, Clock clock) {
        this.client = client;
        this.clock = clock;
    }

    /** A place in a range that is scanned over and over. */
    private final class Round {
        private final Range whole;
        private Range rest;

        Round(Range whole) {
            this.whole = whole;
            this.rest = whole;
        }

        List<Entry> next(int count) {
            Scan scan = client.scan(rest, count).value();
            rest = scan.rest().orElse(whole);
            return scan.entries();
        }
    }

    /** One second's work. */
    @Override
    public void run() {
        try {
            dropOldMessages();
            int expired;
            do {
                expired = expiries.stream()
                        .mapToInt(round -> expire(round.next(NOTES)))
                        .sum();
                owners.forEach(round -> round.next(FETCHED_TOGETHER).forEach(this::dropIfOrphaned));
            } while (expired >= NOTES / 10);
        } catch (IntegrityViolationException e) {
            if (!alarmed) {
                LOG.error("{}", e.getMessage());
            }
            alarmed = true;
        } catch (RuntimeException e) {
            LOG.debug("nothing was reclaimed this time", e);
        }
    }

    /** Removes the notes that are due, with their keys if those have expired. Returns how many notes it removed. */
    private int expire(List<Entry> notes) {
        long now = clock.millis();
        List<Entry> due = notes.stream()
                .filter(note -> ByteBuffer.wrap(note.value()).getLong() < now)
                .toList();
        int removed = 0;
        for (int from = 0; from < due.size(); from += FETCHED_TOGETHER) {
            List<Entry> some = due.subList(from, Math.min(due.size(), from + FETCHED_TOGETHER));
            var calls = some.stream().map(note -> expire(note, now)).toList();
            for (CompletableFuture<Result<Outcome>> call : calls) {
                removed += call.join().value().succeeded() ? 1 : 0;
            }
        }
        return removed;
    }

    private CompletableFuture<Result<Outcome>> expire(Entry note, long now) {
        byte[] key = RecordKeys.keyOfExpiry(RecordKeys.text(note.key()));
        return client.getAsync(key).thenCompose(found -> {
            Optional<Entry> entry = found.value();
            Transaction removal = ifStill(note, key, entry).delete(note.key());
            if (entry.isPresent() && Value.live(entry.get().value(), now) == null) {
                removal.delete(key);
            }
            return client.commitAsync(removal);
        });
    }

    /** Deletes from the start of the log only, so that a reader which has fallen behind finds a gap. */
    private void dropOldMessages() {
        long oldest = clock.millis() - MESSAGE_MILLIS;
        for (int count = 1; ; count = Math.min(2 * count, NOTES)) {
            var removal = new Transaction();
            int old = 0;
            for (Entry entry : client.scan(Message.from(0), count).value().entries()) {
                if (Message.decode(entry).time() >= oldest) {
                    break;
                }
                // The compare covers the value only if it names the very key that was shown.
                removal.ifVersion(entry.key(), entry.version()).delete(entry.key());
                old++;
            }
            if (old == 0 || !client.commit(removal).value().succeeded() || old < count) {
                return;
            }
        }
    }

    private void dropIfOrphaned(Entry note) {
        OwnerNote noted = OwnerNote.decode(note);
        String id = noted.id();
        byte[] key = RecordKeys.keys(noted.database()).keyBytes(noted.key());
        Optional<Entry> owner = client.get(key).value();
        Value value = owner.map(entry -> Value.decode(entry.value())).orElse(null);
        if (value != null && id.equals(Container.idOf(value))) {
            return;
        }
        Result<Outcome> orphaned = client.commit(ifStill(note, key, owner));
        // Waiting for finality stops a host from having a container's parts deleted by hiding its key for a moment.
        if (!orphaned.value().succeeded() || !becomesFinal(orphaned)) {
            return;
        }
        while (true) {
            Result<Scan> fields = client.scan(RecordKeys.fields(id).from(0), NOTES);
            if (fields.value().entries().isEmpty()) {
                if (becomesFinal(fields)) {
                    client.delete(note.key());
                }
                return;
            }
            // The scan is provisional and may be false, so the deletes run only if it still holds.
            var removal = new Transaction().ifUnchanged(fields.value());
            fields.value().entries().forEach(field -> removal.delete(field.key()));
            client.commit(removal);
        }
    }

    private boolean becomesFinal(Result<?> result) {
        client.verifyAsync().exceptionally(toldByTheResult -> null).join();
        return result.isFinal();
    }

    private static Transaction ifStill(Entry note, byte[] key, Optional<Entry> entry) {
        var unchanged = new Transaction().ifVersion(note.key(), note.version());
        return entry.map(found -> unchanged.ifVersion(key, found.version())).orElseGet(() -> unchanged.ifAbsent(key));
    }
}
