package io.tallystick.bench.suite;

import io.tallystick.bench.engine.Stores;
import io.tallystick.bench.engine.VerifiedEngine;
import io.tallystick.bench.load.Mix;
import io.tallystick.bench.load.Sample;
import io.tallystick.bench.load.Skew;
import io.tallystick.bench.load.Worker;
import io.tallystick.bench.report.Chart;
import io.tallystick.bench.report.Report;
import io.tallystick.bench.report.Row;
import io.tallystick.bench.report.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Throughput under YCSB A against {@code --verify-within}, at three sizes. Each row's baseline is the shortest delay. */
public final class DelaySuite {
    private final Plan plan;
    private final Report report;
    private final Chart throughput = new Chart("YCSB A in process, millions of operations a second");
    private final Chart delays = new Chart("Worst delay from reply to final, as a multiple of the setting");

    public DelaySuite(Plan plan, Report report) {
        this.plan = plan;
        this.report = report;
    }

    public void run(LargeEngine large, Optional<Path> charts) throws IOException {
        for (int records : List.of(plan.records() / 10, plan.records())) {
            try (var ours = Engines.verified(records, 1, false)) {
                measure(records, ours);
            }
        }
        measure(10 * plan.records(), large.get(plan));
        if (charts.isPresent()) {
            Files.writeString(charts.get().resolve("throughput.svg"), throughput.svg());
            Files.writeString(charts.get().resolve("delay.svg"), delays.svg());
        }
    }

    private void measure(int records, Worker<Stores<VerifiedEngine>> ours) throws IOException {
        String line = Plan.label(records) + " records";
        Turns.Contender contender = Engines.under(ours, Mix.A, Skew.ZIPF);
        contender.run(plan.warmUp().dividedBy(2));
        var all = new ArrayList<List<Sample>>();
        for (Duration delay : plan.delays()) {
            ours.call(stores -> stores.first().verifyWithin(delay));
            runUntilPagedOut(ours, contender);
            // A turn holds a whole epoch, and a longer delay has more warm cells to find.
            Duration turn = Collections.max(List.of(plan.turn(), delay));
            Duration warmUp = delay.compareTo(Plan.VERIFY_WITHIN) < 0
                    ? plan.turn()
                    : plan.warmUp().plus(delay);
            List<Sample> samples =
                    Turns.warmUpAndAlternate(warmUp, turn, List.of(contender)).ours();
            all.add(samples);
            String name = line + " within " + Chart.label(delay) + " vs "
                    + Chart.label(plan.delays().get(0));
            Row row = new Turns(List.of(samples, all.get(0))).throughput(name, Target.NONE);
            report.add(row);
            throughput.add(line, delay, row.ours() / 1e6);
            delays.add(line, delay, (double) row.worstDelayNanos() / delay.toNanos());
        }
        ours.call(stores -> stores.first().verifyWithin(Plan.VERIFY_WITHIN));
    }

    /** A shorter delay has room for fewer deferred cells. Until the rest are paged out, every epoch must sweep them. */
    private void runUntilPagedOut(Worker<Stores<VerifiedEngine>> ours, Turns.Contender contender) throws IOException {
        long after = ours.call(stores -> stores.first().deferredCells());
        long before;
        do {
            before = after;
            contender.run(plan.turn());
            after = ours.call(stores -> stores.first().deferredCells());
        } while (after < before);
    }
}
