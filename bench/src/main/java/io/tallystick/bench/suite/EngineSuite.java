package io.tallystick.bench.suite;

import static io.tallystick.bench.load.Skew.ZIPF;
import static io.tallystick.bench.suite.Engines.matching;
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
                var matched = Engines.unverified(records, LOADING_WEIGHT);
                var roomy = Engines.unverified(records, Engines.MAX_WEIGHT);
                var chronicle = Engines.plain(() -> new Stores<>(records, List.of(new PlainChronicle(records))));
                var rocks = Engines.plain(() -> new Stores<>(records, List.of(new PlainRocks(rocksDirectory))));
                var merkle = Engines.merkleTree(records)) {
            Engines.awaitLoaded(ours, matched, roomy, chronicle, rocks, merkle);
            for (Mix mix : plan.mixes()) {
                Turns turns = measure(
                        mix,
                        under(ours, mix, ZIPF),
                        matching(ours, matched, mix, ZIPF),
                        under(roomy, mix, ZIPF),
                        under(chronicle, mix, ZIPF),
                        under(rocks, mix, ZIPF),
                        under(merkle, mix, ZIPF));
                addUnverified("engine " + mix, turns, 0.7);
                report.add(turns.against(3).throughput("engine " + mix + " vs Chronicle Map", Target.atLeast(0.8)));
                report.add(turns.against(4).throughput("engine " + mix + " vs RocksDB", Target.atLeast(5)));
                report.add(turns.against(5).throughput("engine " + mix + " vs a Merkle tree", Target.NONE));
            }
        }
    }

    public void uniform() throws IOException {
        againstUnverified("uniform", plan.mixes(), Skew.UNIFORM);
    }

    public void scans() throws IOException {
        againstUnverified("scans", List.of(Mix.E), ZIPF);
    }

    private void againstUnverified(String name, List<Mix> mixes, Skew skew) throws IOException {
        try (var ours = Engines.verified(plan.records(), 1, false);
                var matched = Engines.unverified(plan.records(), LOADING_WEIGHT);
                var roomy = Engines.unverified(plan.records(), Engines.MAX_WEIGHT)) {
            Engines.awaitLoaded(ours, matched, roomy);
            for (Mix mix : mixes) {
                Turns turns = measure(
                        mix, under(ours, mix, skew), matching(ours, matched, mix, skew), under(roomy, mix, skew));
                addUnverified(name + " " + mix, turns, 0.6);
            }
        }
    }

    /** Two engines of this size fill the machine, so one plays both baselines, one after the other. */
    public void large(LargeEngine engine) throws IOException {
        int records = 10 * plan.records();
        String name = Plan.label(records) + " records ";
        var ours = engine.get(plan);
        try (var unverified = Engines.unverified(records, LOADING_WEIGHT)) {
            Engines.awaitLoaded(ours, unverified);
            for (Mix mix : plan.mixes()) {
                Turns turns = measure(mix, under(ours, mix, ZIPF), matching(ours, unverified, mix, ZIPF));
                report.add(turns.throughput(name + mix + " vs unverified, same budget", Target.atLeast(0.5)));
            }
            unverified.call(stores -> stores.first().defer(Engines.MAX_WEIGHT));
            under(unverified, Mix.A, ZIPF).run(plan.warmUp().multipliedBy(2));
            for (Mix mix : plan.mixes()) {
                Turns turns = measure(mix, under(ours, mix, ZIPF), under(unverified, mix, ZIPF));
                report.add(turns.throughput(name + mix + " vs unverified, 2 GiB budget", Target.atLeast(0.5)));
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

    private void addUnverified(String name, Turns turns, double target) {
        report.add(turns.throughput(name + " vs unverified, same budget", Target.atLeast(target)));
        report.add(turns.against(2).throughput(name + " vs unverified, all deferred", Target.atLeast(target)));
    }
}
