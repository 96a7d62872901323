package io.tallystick.tests.ledger;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Every change that one client has made, one call at a time, and the horizons that it has set. Nothing in it is read from the store. */
final class ModelPast {
    /** A change, whose time is after {@code began} and no later than {@code ended}. The stretches of two calls do not overlap. */
    record Step(ModelEntry entry, long began, long ended) {}

    final NavigableMap<String, ModelEntry> live = new TreeMap<>();
    final List<Step> steps = new ArrayList<>();

    private final Map<ModelRange, Long> horizons = new HashMap<>();

    void write(ModelEntry entry, long began, long ended) {
        if (entry.value() != null || live.containsKey(entry.key())) {
            live.compute(entry.key(), (key, old) -> entry.found());
            steps.add(new Step(entry, began, ended));
        }
    }

    /** The time must not lie within a call. */
    NavigableMap<String, ModelEntry> stateAt(long time) {
        var state = new TreeMap<String, ModelEntry>();
        steps.stream()
                .takeWhile(step -> step.ended <= time)
                .forEach(step -> state.compute(step.entry.key(), (key, old) -> step.entry.found()));
        return state;
    }

    void raiseHorizon(String prefix, long time) {
        horizons.merge(ModelRange.prefix(prefix), time, Math::max);
    }

    long horizonOf(ModelRange range) {
        return horizons.entrySet().stream()
                .filter(each -> each.getKey().overlaps(range))
                .mapToLong(Map.Entry::getValue)
                .max()
                .orElse(Long.MAX_VALUE);
    }

    boolean isInHistory(Step step) {
        return step.ended > horizonOf(ModelRange.of(step.entry.key()));
    }
}
