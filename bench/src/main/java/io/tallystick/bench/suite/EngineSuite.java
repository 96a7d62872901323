package io.tallystick.bench.suite;

import static io.tallystick.bench.load.Skew.ZIPF;
import static io.tallystick.bench.suite.Engines.under;

import io.tallystick.bench.engine.PlainChronicle;
import io.tallystick.bench.engine.PlainRocks;
import io.tallystick.bench.engine.Stores;
import io.tallystick.bench.load.Mix;
import io.tallystick.bench.load.Skew;
import io.tallystick.bench.report.Report;
import io.tallystick.bench.report.Row;
import io.tallystick.bench.report.Target;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** One shard in process, with its log off, against the same engine unverified and against other embedded stores. */
public record EngineSuite(Plan plan, Report report) {
    /** Small enough that loading stays in the processor's cache. */
    private static final long LOADING_WEIGHT = 1 << 20;

    private static final int VERIFIER_MEBIBYTES = 96;

    public void zipf() throws IOException {
        int records = plan.records();
        String rocksDirectory = plan.scratch().resolve("rocksdb").toString();
        try (var ours = Engines.verified(records, 1, false);
                var unverified = Engines.unverified(records, Engines.MAX_WEIGHT);
                var chronicle = Engines.plain(() -> new Stores<>(records, List.of(new PlainChronicle(records))));
                var rocks = Engines.plain(() -> new Stores<>(records, List.of(new PlainRocks(rocksDirectory))));
                var merkle = Engines.merkleTree(records)) {
            Engines.awaitLoaded(ours, unverified, chronicle, rocks, merkle);
            for (Mix mix : plan.mixes()) {
                Turns turns = measure(
                        mix,
                        under(ours, mix, ZIPF),
                        under(unverified, mix, ZIPF),
                        under(chronicle, mix, ZIPF),
                        under(rocks, mix, ZIPF),
                        under(merkle, mix, ZIPF));
                String name = "engine " + mix + " vs ";
                report.add(turns.throughput(name + "unverified, all deferred", Target.atLeast(0.5)));
                report.add(turns.against(2).throughput(name + "Chronicle Map", Target.atLeast(mix == Mix.D ? 0.5 : 1)));
                report.add(turns.against(3).throughput(name + "RocksDB", Target.atLeast(8)));
                report.add(turns.against(4).throughput(name + "a Merkle tree", Target.NONE));
            }
        }
    }

    /** What a shorter {@code --verify-within} costs, and whether it is kept. */
    public void shortDelays() throws IOException {
        try (var ours = Engines.verified(plan.records(), 1, false);
                var baseline = Engines.verified(plan.records(), 1, false)) {
            Engines.awaitLoaded(ours, baseline);
            ours.call(stores -> stores.first().verifyWithin(Duration.ofMillis(100)));
            Turns turns = measure(Mix.A, under(ours, Mix.A, ZIPF), under(baseline, Mix.A, ZIPF));
            report.add(turns.throughput("engine A verified within 100 ms vs within 1 s", Target.atLeast(0.9)));
            report.add(turns.worstDelay("worst delay at a setting of 100 ms vs 100 ms", Duration.ofMillis(100)));

            ours.call(stores -> stores.first().verifyWithin(Duration.ofMillis(10)));
            turns = Turns.warmUpAndAlternate(
                    plan.warmUp().dividedBy(3),
                    plan.turn(),
                    List.of(under(ours, Mix.A, ZIPF), under(baseline, Mix.A, ZIPF)));
            report.add(turns.throughput("engine A verified within 10 ms vs within 1 s", Target.NONE));
            report.add(
                    turns.worstDelay("worst delay at a setting of 10 ms vs the 25 ms allowed", Duration.ofMillis(25)));
        }
    }

    public void uniform() throws IOException {
        againstUnverified("uniform", plan.mixes(), Skew.UNIFORM, 0.35);
    }

    public void scans() throws IOException {
        againstUnverified("scans", List.of(Mix.E), ZIPF, 0.6);
    }

    private void againstUnverified(String name, List<Mix> mixes, Skew skew, double target) throws IOException {
        try (var ours = Engines.verified(plan.records(), 1, false);
                var unverified = Engines.unverified(plan.records(), Engines.MAX_WEIGHT)) {
            Engines.awaitLoaded(ours, unverified);
            for (Mix mix : mixes) {
                Turns turns = measure(mix, under(ours, mix, skew), under(unverified, mix, skew));
                report.add(turns.throughput(name + " " + mix + " vs unverified, all deferred", Target.atLeast(target)));
            }
        }
    }

    public void large(LargeEngine engine) throws IOException {
        int records = 10 * plan.records();
        String name = Plan.label(records) + " records ";
        var ours = engine.get(plan);
        try (var unverified = Engines.unverified(records, LOADING_WEIGHT)) {
            Engines.awaitLoaded(ours, unverified);
            unverified.call(stores -> stores.first().defer(Engines.MAX_WEIGHT));
            under(unverified, Mix.A, ZIPF).run(plan.warmUp().multipliedBy(2));
            for (Mix mix : plan.mixes()) {
                Turns turns = measure(mix, under(ours, mix, ZIPF), under(unverified, mix, ZIPF));
                report.add(turns.throughput(name + mix + " vs unverified, 2 GiB budget", Target.atLeast(0.6)));
            }
            double mebibytes = ours.call(stores -> stores.first().verifierBytes()) / (double) (1 << 20);
            String state = name + "verifier state vs its allowance";
            report.add(new Row(state, mebibytes, VERIFIER_MEBIBYTES, "MiB", Target.atMost(1)));
        }
    }

    /** The second pair shows how shards scale when each has a core to itself. */
    public void shards() throws IOException {
        for (boolean oneThread : List.of(false, true)) {
            try (var two = Engines.verified(plan.records(), 2, oneThread);
                    var one = Engines.verified(plan.records(), 1, oneThread)) {
                Engines.awaitLoaded(two, one);
                for (Mix mix : oneThread ? plan.mixes().subList(0, 1) : plan.mixes()) {
                    Turns turns = measure(mix, under(two, mix, ZIPF), under(one, mix, ZIPF));
                    String name = "two shards " + mix + " vs one" + (oneThread ? ", one thread a shard" : "");
                    report.add(turns.throughput(name, oneThread ? Target.NONE : Target.atLeast(1.6)));
                }
            }
        }
    }

    /** Only the first two contenders have warm cells to find, so the others warm up for less time. */
    private Turns measure(Mix mix, Turns.Contender... contenders) throws IOException {
        for (int i = 0; i < contenders.length; i++) {
            contenders[i].run(plan.warmUp(mix).dividedBy(i < 2 ? 1 : 3));
        }
        return Turns.alternate(plan.turn(), List.of(contenders));
    }
}
