package io.tallystick.redis.data;

import io.tallystick.client.Result;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Follows the results that were passed on before they were final, so that WAIT can tell of any that never became so. */
public final class ProvisionalResults {
    /** For each stretch between two cuts, how many of its results are undecided. */
    private final ArrayDeque<AtomicLong> earlier = new ArrayDeque<>();

    private final AtomicLong losses = new AtomicLong();
    private AtomicLong current = new AtomicLong();
    private volatile @Nullable Throwable lastLoss;
    private long lossesTold;

    void add(Result<?> result) {
        AtomicLong undecided = current;
        undecided.incrementAndGet();
        var unused = result.whenFinal().whenComplete((value, failure) -> {
            if (failure != null) {
                lastLoss = failure;
                losses.incrementAndGet();
            }
            undecided.decrementAndGet();
        });
    }

    public long losses() {
        return losses.get();
    }

    /** Returns a test of whether every result so far has been decided. */
    BooleanSupplier cut() {
        earlier.add(current);
        current = new AtomicLong();
        earlier.removeIf(undecided -> undecided.get() == 0);
        List<AtomicLong> awaited = List.copyOf(earlier);
        return () -> awaited.stream().allMatch(undecided -> undecided.get() == 0);
    }

    /** One connection's knowledge. It hears of each loss once, and a new one hears of those that nobody has. */
    public final class Listener {
        private long heard = lossesTold;

        public Optional<Throwable> news() {
            long before = heard;
            heard = losses.get();
            lossesTold = heard;
            return heard > before ? Optional.ofNullable(lastLoss) : Optional.empty();
        }
    }
}
