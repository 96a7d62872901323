package io.tallystick.tests.simulator;

import io.tallystick.client.Range;
import io.tallystick.client.Scan;
import io.tallystick.client.Snapshot;
import io.tallystick.client.SnapshotEndedException;
import io.tallystick.client.Tallystick;
import io.tallystick.tests.ledger.ModelEntry;
import io.tallystick.tests.ledger.ModelRange;
import io.tallystick.tests.ledger.ModelRead;
import io.tallystick.tests.simulator.Coverage.Count;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Keeps a few overlapping snapshots open, and reads them again and again. It makes one call at a time. */
final class Photographer extends LedgerUser {
    private static final int MOST_OPEN = 3;

    /** A host must not end a snapshot sooner. */
    private static final long LEASE_NANOS = Duration.ofSeconds(20).toNanos();

    /** A snapshot, of which only {@code range} is read. */
    private record Picture(
            Snapshot snapshot,
            Tallystick client,
            ModelRange range,
            long invoked,
            long answered,
            long askedAt,
            long upheavals,
            List<Reading> readings) {}

    private record Reading(ModelRead.Answer answer, long invoked, boolean afterUpheaval) {}

    private final Cuts cuts;
    private final List<Picture> open = new ArrayList<>();

    Photographer(LedgerRun run, Seat seat) {
        super(run, seat);
        cuts = new Cuts(journal);
    }

    @Override
    CompletableFuture<?> call() {
        List.copyOf(open).stream()
                .filter(picture -> !picture.client.equals(client))
                .forEach(this::close);
        if (open.isEmpty() || random.nextInt(6) == 0) {
            return open();
        }
        Picture picture = open.get(random.nextInt(open.size()));
        return read(
                picture,
                contentsOf(picture).isEmpty() && random.nextBoolean()
                        ? ModelRead.whole(picture.range)
                        : ModelRead.any(picture.range, journal.keys, random));
    }

    private CompletableFuture<?> open() {
        if (open.size() == MOST_OPEN) {
            close(open.get(random.nextInt(MOST_OPEN)));
        }
        ModelRange area = random.nextBoolean() ? ModelRange.prefix("K") : LedgerKeys.anyArea(random);
        ModelRange range = random.nextBoolean() ? area : area.anyPart(journal.keys, random);
        long invoked = journal.tick();
        long askedAt = run.scheduler.now();
        Tallystick used = client;
        return used.snapshotAsync(random.nextInt(8) == 0 ? Range.all() : range.range())
                .thenAccept(snapshot -> {
                    var picture = new Picture(
                            snapshot,
                            used,
                            range,
                            invoked,
                            journal.tick(),
                            askedAt,
                            run.upheavals.getAsLong(),
                            new ArrayList<>());
                    open.add(picture);
                    run.atEnd(() -> contentsOf(picture).ifPresent(contents -> check(picture, contents)));
                });
    }

    private CompletableFuture<?> read(Picture picture, ModelRead read) {
        long invoked = journal.tick();
        boolean afterUpheaval = run.upheavals.getAsLong() > picture.upheavals;
        var call = read.ask(picture.snapshot)
                .thenAccept(answer -> picture.readings.add(new Reading(answer, invoked, afterUpheaval)));
        return expecting(SnapshotEndedException.class, call, ended -> {
            Journal.require(
                    !isOnline() || run.scheduler.now() - picture.askedAt > LEASE_NANOS,
                    "a snapshot ended early",
                    picture.range);
            close(picture);
        });
    }

    private void close(Picture picture) {
        open.remove(picture);
        picture.snapshot.close();
    }

    void closeAll() {
        List.copyOf(open).forEach(this::close);
    }

    /** What the first final scan of the whole range showed. */
    private static Optional<NavigableMap<String, ModelEntry>> contentsOf(Picture picture) {
        return picture.readings.stream()
                .map(Reading::answer)
                .filter(answer -> answer.read().equals(ModelRead.whole(picture.range))
                        && answer.result().isFinal())
                .findFirst()
                .map(answer -> ModelEntry.byKey((Scan) answer.result().value()));
    }

    private void check(Picture picture, NavigableMap<String, ModelEntry> contents) {
        cuts.place(picture.range, contents, picture.invoked, picture.answered);
        run.count(Count.SNAPSHOTS, true);
        for (Reading reading : picture.readings) {
            if (reading.answer.result().isFinal()) {
                reading.answer.check(contents, "a snapshot");
                run.count(Count.SNAPSHOT_READS_AFTER_A_RESTART, reading.afterUpheaval);
                run.count(
                        Count.SNAPSHOT_READS_OF_REPLACED_KEYS,
                        journal.lasting().stream()
                                .anyMatch(write -> picture.answered < write.invoked
                                        && write.answered < reading.invoked
                                        && write.values.keySet().stream()
                                                .anyMatch(reading.answer.read().range()::contains)));
            }
        }
    }
}
