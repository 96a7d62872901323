package io.tallystick.bench.suite;

import io.tallystick.bench.load.Details;
import io.tallystick.bench.load.Sample;
import io.tallystick.bench.network.ServerProcess;
import io.tallystick.bench.report.Row;
import io.tallystick.bench.report.Target;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** The measured turns of each contender under one load. The first contender is ours, and the second is the baseline. */
record Turns(List<List<Sample>> samples) {
    interface Contender {
        Sample run(Duration time) throws IOException;

        /** Waits before each turn until these servers have ended their background work. */
        default Contender whenQuiet(List<ServerProcess> servers) {
            return time -> {
                servers.forEach(ServerProcess::awaitQuiet);
                return run(time);
            };
        }

        /** Runs for this long, unmeasured, just before each turn. */
        default Contender after(Duration runUp) {
            return time -> {
                run(runUp);
                return run(time);
            };
        }
    }

    /** Has the contenders take turns, so that a slow spell of the machine falls on them all. */
    static Turns alternate(Duration turn, List<Contender> contenders) throws IOException {
        var samples = new ArrayList<List<Sample>>();
        contenders.forEach(contender -> samples.add(new ArrayList<>()));
        for (int round = 0; round < Plan.ROUNDS; round++) {
            for (int i = 0; i < contenders.size(); i++) {
                samples.get(i).add(contenders.get(i).run(turn));
            }
        }
        return new Turns(samples);
    }

    static Turns warmUpAndAlternate(Duration warmUp, Duration turn, List<Contender> contenders) throws IOException {
        for (Contender contender : contenders) {
            contender.run(warmUp);
        }
        return alternate(turn, contenders);
    }

    /** Warms each contender for at least this long, and then until compiling has stopped. */
    static Turns warmUpAndAlternate(Plan plan, Duration least, List<Contender> contenders) throws IOException {
        for (Contender contender : contenders) {
            plan.warm(contender, least);
        }
        return alternate(plan.turn(), contenders);
    }

    static <T> double median(List<T> values, ToDoubleFunction<T> figure) {
        double[] sorted = values.stream().mapToDouble(figure).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    private double median(int contender, ToDoubleFunction<Sample> figure) {
        return median(samples.get(contender), figure);
    }

    List<Sample> ours() {
        return samples.get(0);
    }

    /** Makes the contender with this index the baseline. */
    Turns against(int contender) {
        return new Turns(List.of(ours(), samples.get(contender)));
    }

    private long worstDelayNanos() {
        return ours().stream().mapToLong(Sample::worstDelayNanos).max().orElseThrow();
    }

    Row throughput(String name, Target target) {
        return new Row(
                name, median(0, Sample::perSecond), median(1, Sample::perSecond), "ops/s", target, worstDelayNanos());
    }

    /** The throughput of blocking calls, with its details. */
    Row calls(String name, Target target) {
        return throughput(name, target).with(details(0), details(1));
    }

    private Details details(int contender) {
        List<Details> turns =
                samples.get(contender).stream().map(Sample::details).toList();
        return new Details(
                median(turns, Details::p99Micros),
                median(turns, Details::p999Micros),
                median(turns, Details::switches),
                median(turns, Details::syncs));
    }

    Row worstDelay(String name, Duration allowed) {
        return new Row(name, worstDelayNanos() / 1e6, (double) allowed.toMillis(), "ms", Target.atMost(1));
    }

    Row timeForEach(String name, Target target) {
        return new Row(name, 1e3 / median(0, Sample::perSecond), 1e3 / median(1, Sample::perSecond), "ms", target);
    }

    Row microsForEach(String name, Target target) {
        return new Row(name, 1e6 / median(0, Sample::perSecond), 1e6 / median(1, Sample::perSecond), "us", target);
    }

    Row latency(String name, Target target) {
        return new Row(name, median(0, Sample::medianNanos) / 1e3, median(1, Sample::medianNanos) / 1e3, "us", target)
                .with(details(0), details(1));
    }
}
