package io.tallystick.redis.data;

import io.tallystick.client.Result;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Tracks the results that were returned before they were final, so that WAIT can report any that were lost. */
public final class ProvisionalResults {
    /** For each interval between two calls of {@link #cut}, how many of its results are still undecided. */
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

    /** Reports each loss to one connection once. A new connection also gets the losses that were never reported. */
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
