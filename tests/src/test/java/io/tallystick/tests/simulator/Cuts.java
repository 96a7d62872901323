package io.tallystick.tests.simulator;

import io.tallystick.tests.ledger.ModelEntry;
import io.tallystick.tests.ledger.ModelRange;
import io.tallystick.tests.simulator.Journal.Step;
import io.tallystick.tests.simulator.Journal.Write;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Checks that snapshots are linearizable. A <em>cut</em> is a set of writes that has every write which must come before one of its own. */
final class Cuts {
    private record Placed(long answered, Set<Write> cut) {}

    private final Journal journal;
    private final List<Placed> placed = new ArrayList<>();

    Cuts(Journal journal) {
        this.journal = journal;
    }

    /** Finds the least cut that shows these entries. It must hold no write that began after the snapshot was open. */
    void place(ModelRange range, Map<String, ModelEntry> shown, long invoked, long answered) {
        var cut = new HashSet<Write>();
        addAnsweredBefore(invoked, cut);
        placed.stream().filter(earlier -> earlier.answered < invoked).forEach(earlier -> cut.addAll(earlier.cut));
        List<String> keys = journal.keys.stream().filter(range::contains).toList();
        Journal.require(keys.containsAll(shown.keySet()), "a snapshot has a key that nobody wrote", shown.values());
        for (int size = -1; size < cut.size(); ) {
            size = cut.size();
            for (String key : keys) {
                int count = journal.countThrough(key, cut::contains);
                if (!Objects.equals(journal.heldAfter(key, count), shown.get(key))) {
                    List<Step> steps = journal.stepsOf(key);
                    Journal.require(
                            count < steps.size(),
                            "a snapshot is stale or torn at " + ModelRange.show(key),
                            shown.values());
                    add(journal.writeOf(steps.get(count)), cut);
                }
            }
        }
        Journal.require(
                cut.stream().allMatch(write -> write.invoked < answered),
                "a snapshot has a later write",
                shown.values());
        placed.add(new Placed(answered, cut));
    }

    private void addAnsweredBefore(long tick, Set<Write> cut) {
        journal.lasting().stream().filter(write -> write.answered < tick).forEach(write -> add(write, cut));
    }

    private void add(Write write, Set<Write> cut) {
        if (cut.add(write)) {
            addAnsweredBefore(write.invoked, cut);
            for (String key : write.values.keySet()) {
                journal.stepsOf(key)
                        .subList(0, journal.countThrough(key, write::equals))
                        .forEach(step -> add(journal.writeOf(step), cut));
            }
        }
    }
}
