package io.tallystick.bench.suite;

import io.tallystick.bench.load.Mix;
import io.tallystick.bench.load.Sample;
import io.tallystick.bench.load.Skew;
import io.tallystick.bench.report.Chart;
import io.tallystick.bench.report.Report;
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
public record DelaySuite(Plan plan, Report report, Optional<Path> charts) {
    public void run() throws IOException {
        var throughput = new Chart("YCSB A in process, millions of operations a second");
        var delays = new Chart("Worst delay from reply to final, as a share of the setting");
        for (int records : List.of(plan.records() / 10, plan.records(), plan.records() * 10)) {
            String line = Plan.label(records) + " records";
            try (var ours = Engines.verified(records, 1, false)) {
                Turns.Contender contender = Engines.under(ours, Mix.A, Skew.ZIPF);
                contender.run(plan.warmUp().dividedBy(2));
                var all = new ArrayList<Turns>();
                for (Duration delay : plan.delays()) {
                    ours.call(stores -> stores.first().verifyWithin(delay));
                    // A turn holds a whole epoch, and a longer delay has more warm cells to find.
                    Duration turn = Collections.max(List.of(plan.turn(), delay));
                    Duration warmUp = delay.compareTo(Plan.VERIFY_WITHIN) < 0
                            ? plan.turn()
                            : plan.warmUp().plus(delay);
                    Turns turns = Turns.warmUpAndAlternate(warmUp, turn, List.of(contender))
                            .get(0);
                    all.add(turns);
                    report.add(turns.against(
                            all.get(0),
                            line + " within " + Chart.label(delay) + " vs "
                                    + Chart.label(plan.delays().get(0)),
                            Target.NONE));
                    throughput.add(line, delay, turns.median(Sample::perSecond) / 1e6);
                    delays.add(line, delay, (double) turns.worstDelayNanos() / delay.toNanos());
                }
            }
        }
        if (charts.isPresent()) {
            Files.writeString(charts.get().resolve("throughput.svg"), throughput.svg());
            Files.writeString(charts.get().resolve("delay.svg"), delays.svg());
        }
    }
}
