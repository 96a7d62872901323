package io.tallystick.tests.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.History;
import io.tallystick.client.NoHistoryException;
import io.tallystick.client.Period;
import io.tallystick.tests.ledger.ModelClients;
import io.tallystick.tests.ledger.ModelEntry;
import io.tallystick.tests.ledger.ModelRange;
import io.tallystick.tests.ledger.ModelRead;
import io.tallystick.tests.simulator.Coverage.Count;
import io.tallystick.tests.simulator.Journal.Step;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Reads histories in small pages, and reads as of times that are at or next to changes and horizons. */
final class Historian extends LedgerUser {
    /** A history from the horizon starts after this. */
    private static final long HORIZON = Long.MIN_VALUE;

    private static final long NOW = Long.MAX_VALUE;

    /** One page of the changes after one time, up to and including another. */
    private record Question(String key, long after, long through, boolean reverse, int limit) {
        @Override
        public String toString() {
            return (reverse ? "the last " : "the first ") + limit + " changes of " + ModelRange.show(key) + " in ("
                    + after + ", " + through + "]";
        }
    }

    Historian(LedgerRun run, Seat seat) {
        super(run, seat);
    }

    @Override
    CompletableFuture<?> call() {
        ModelRange area = LedgerKeys.anyArea(random);
        ModelRead read = ModelRead.any(area, journal.keys, random);
        return switch (random.nextInt(8)) {
            case 0 -> readAtHorizon(read);
            case 1 -> readAsOf(read, clock() + random.nextInt(3000) - 2500);
            case 2, 3, 4 -> readAsOf(read, run.anyNotableTime());
            default -> readHistory(area.anyOf(journal.keys, random));
        };
    }

    private CompletableFuture<?> readAtHorizon(ModelRead read) {
        long invoked = journal.tick();
        var call = client.ledger().horizonAsync(read.range().range()).thenCompose(horizon -> {
            long answered = journal.tick();
            long time = ModelClients.micros(horizon);
            run.atEnd(() -> assertThat(time)
                    .as("the horizon of %s", read.range())
                    .isBetween(
                            run.retention.least(read.range(), invoked, answered),
                            run.retention.most(read.range(), invoked, answered)));
            return readAsOf(read, time - random.nextInt(2));
        });
        return expecting(
                NoHistoryException.class,
                call,
                refusal -> refused(read.range(), Retention.UNKEPT - 1, invoked, refusal));
    }

    private CompletableFuture<Void> readAsOf(ModelRead read, long time) {
        long clock = clock();
        long invoked = journal.tick();
        var call = read.ask(client.ledger().asOf(ModelClients.instant(time))).thenAccept(answer -> {
            long answered = journal.tick();
            run.atEndIfFinal(answer.result(), () -> {
                long horizon = run.retention.least(read.range(), invoked, answered);
                Journal.require(time >= horizon, "a read from before the horizon was answered", read);
                answer.check(journal.stateAt(time), time);
                run.count(Count.READS_AS_OF, true);
                run.count(Count.READS_AT_THE_HORIZON, time == horizon);
            });
        });
        return expecting(NoHistoryException.class, call, refusal -> {
            if (time <= clock || !refusal.getMessage().contains("has not come yet")) {
                refused(read.range(), time, invoked, refusal);
            }
        });
    }

    private void refused(ModelRange range, long time, long invoked, NoHistoryException refusal) {
        long answered = journal.tick();
        if (isOnline()) {
            run.atEnd(() -> {
                long horizon = run.retention.most(range, invoked, answered);
                Journal.require(time < horizon, "a read of " + range + " at " + time + " was refused", refusal);
                run.count(Count.READS_REFUSED, true);
                run.count(Count.READS_REFUSED_JUST_BEFORE_THE_HORIZON, time == horizon - 1);
            });
        }
    }

    private CompletableFuture<?> readHistory(String key) {
        long after = random.nextInt(3) == 0 ? run.anyNotableTime() : HORIZON;
        long through = random.nextInt(4) == 0 ? Math.max(after, run.anyNotableTime()) : NOW;
        Period period = after == HORIZON ? Period.all() : Period.all().from(ModelClients.instant(after + 1));
        return readPages(
                new Question(key, after, through, random.nextBoolean(), 1 + random.nextInt(2)),
                through == NOW ? period : period.to(ModelClients.instant(through + 1)));
    }

    private CompletableFuture<Void> readPages(Question asked, Period period) {
        long invoked = journal.tick();
        byte[] key = ModelRange.bytes(asked.key);
        var page = asked.reverse
                ? client.ledger().reverseHistoryAsync(key, period, asked.limit)
                : client.ledger().historyAsync(key, period, asked.limit);
        var pages = page.thenCompose(result -> {
            long answered = journal.tick();
            History history = result.value();
            run.atEndIfFinal(result, () -> check(asked, history, invoked, answered));
            var unused = result.whenFinal()
                    .thenRun(() -> history.changes().forEach(change -> run.note(ModelClients.micros(change.time()))));
            return history.rest().isEmpty()
                    ? CompletableFuture.allOf()
                    : readPages(restOf(asked, history), history.rest().get());
        });
        long earliest = asked.after == HORIZON ? Math.min(asked.through, Retention.UNKEPT - 1) : asked.after;
        return expecting(
                NoHistoryException.class,
                pages,
                refusal -> refused(ModelRange.of(asked.key), earliest, invoked, refusal));
    }

    private static Question restOf(Question asked, History page) {
        return asked.reverse
                ? new Question(asked.key, asked.after, ModelClients.micros(page.start()), true, asked.limit)
                : new Question(asked.key, ModelClients.micros(page.end()), asked.through, false, asked.limit);
    }

    private void check(Question asked, History page, long invoked, long answered) {
        long start = ModelClients.micros(page.start());
        long end = ModelClients.micros(page.end());
        List<Step> steps = journal.stepsOf(asked.key);
        assertThat(page.changes().stream().map(Step::of).toList())
                .as("%s, in (%d, %d]", asked, start, end)
                .isEqualTo(steps.stream()
                        .filter(step -> start < step.time() && step.time() <= end)
                        .sorted(Comparator.comparingLong(step -> asked.reverse ? -step.time() : step.time()))
                        .toList());
        assertThat(ModelEntry.of(page.initial()))
                .as("what came before %s", asked)
                .isEqualTo(journal.stateAt(start).get(asked.key));

        boolean more = page.rest().isPresent();
        Journal.require(
                more ? page.changes().size() == asked.limit : page.changes().size() <= asked.limit,
                "a page has the wrong size",
                asked);
        ModelRange key = ModelRange.of(asked.key);
        Journal.require(
                start >= run.retention.least(key, invoked, answered), "a history starts before the horizon", asked);
        Journal.require(
                start >= Math.min(asked.after, end) && end <= asked.through, "a page is outside its period", asked);
        if (!more || !asked.reverse) {
            long latest = asked.after == HORIZON ? run.retention.most(key, invoked, answered) : asked.after;
            Journal.require(start <= latest, "a history starts late", asked);
        }
        if (!more || asked.reverse) {
            Journal.require(
                    steps.stream()
                            .noneMatch(step -> end < step.time()
                                    && step.time() <= asked.through
                                    && journal.writeOf(step).answered < invoked),
                    "a history ends early",
                    asked);
        }
        run.count(Count.HISTORY_PAGES, true);
        run.count(asked.reverse ? Count.PARTIAL_REVERSE_HISTORIES : Count.PARTIAL_HISTORIES, more);
    }
}
