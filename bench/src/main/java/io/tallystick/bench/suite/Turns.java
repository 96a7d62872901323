package io.tallystick.bench.suite;

import io.tallystick.bench.load.Sample;
import io.tallystick.bench.report.Row;
import io.tallystick.bench.report.Target;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;

/** One contender's measured turns under one load. */
record Turns(List<Sample> samples) {
    interface Contender {
        Sample run(Duration time) throws IOException;
    }

    /** Has the contenders take turns, so that a slow spell of the machine falls on them all. */
    static List<Turns> alternate(Duration turn, List<Contender> contenders) throws IOException {
        List<Turns> all = contenders.stream()
                .map(contender -> new Turns(new ArrayList<>()))
                .toList();
        for (int round = 0; round < Plan.ROUNDS; round++) {
            for (int i = 0; i < contenders.size(); i++) {
                all.get(i).samples.add(contenders.get(i).run(turn));
            }
        }
        return all;
    }

    static List<Turns> warmUpAndAlternate(Duration warmUp, Duration turn, List<Contender> contenders)
            throws IOException {
        for (Contender contender : contenders) {
            contender.run(warmUp);
        }
        return alternate(turn, contenders);
    }

    static double median(DoubleStream values) {
        double[] sorted = values.sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    double median(ToDoubleFunction<Sample> figure) {
        return median(samples.stream().mapToDouble(figure));
    }

    long worstDelayNanos() {
        return samples.stream().mapToLong(Sample::worstDelayNanos).max().orElseThrow();
    }

    Row against(Turns baseline, String name, Target target) {
        return new Row(
                name,
                median(Sample::perSecond),
                baseline.median(Sample::perSecond),
                "ops/s",
                target,
                worstDelayNanos());
    }
}
