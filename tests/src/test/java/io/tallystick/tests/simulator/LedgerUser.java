package io.tallystick.tests.simulator;

import io.tallystick.client.Mode;
import io.tallystick.client.Tallystick;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A user of the ledger, with a clock of its own. */
abstract class LedgerUser extends User {
    /** How a user connects. */
    record Seat(String name, Mode mode, long skewMicros, Supplier<Tallystick> connect) {}

    final LedgerRun run;
    final Journal journal;
    final Seat seat;

    LedgerUser(LedgerRun run, Seat seat) {
        super(seat.name, Runnable::run, run.scheduler::schedule, run.random, seat.connect);
        this.run = run;
        this.journal = run.journal;
        this.seat = seat;
    }

    long clock() {
        return run.scheduler.timeOfDay() + seat.skewMicros;
    }

    /** Only an online client's refusals are final. */
    boolean isOnline() {
        return seat.mode == Mode.ONLINE;
    }

    static Throwable causeOf(Throwable thrown) {
        return thrown instanceof CompletionException ? thrown.getCause() : thrown;
    }

    /** Ends the call as a success if it fails in this way, once {@code note} has been told. */
    static <E> CompletableFuture<Void> expecting(Class<E> refusal, CompletableFuture<?> call, Consumer<E> note) {
        return call.thenRun(() -> {}).exceptionallyCompose(thrown -> {
            if (!refusal.isInstance(causeOf(thrown))) {
                return CompletableFuture.failedFuture(thrown);
            }
            note.accept(refusal.cast(causeOf(thrown)));
            return CompletableFuture.allOf();
        });
    }
}
