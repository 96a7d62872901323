package io.tallystick.bench;

import io.tallystick.bench.load.Mix;
import io.tallystick.bench.network.ServerProcess;
import io.tallystick.bench.report.Machine;
import io.tallystick.bench.report.PerformancePage;
import io.tallystick.bench.report.Report;
import io.tallystick.bench.report.Row;
import io.tallystick.bench.suite.CollectionSuite;
import io.tallystick.bench.suite.DelaySuite;
import io.tallystick.bench.suite.DeploymentSuite;
import io.tallystick.bench.suite.DiskSuite;
import io.tallystick.bench.suite.EngineSuite;
import io.tallystick.bench.suite.EtcdSuite;
import io.tallystick.bench.suite.GatewaySuite;
import io.tallystick.bench.suite.LargeEngine;
import io.tallystick.bench.suite.LedgerSuite;
import io.tallystick.bench.suite.NetworkSuite;
import io.tallystick.bench.suite.Plan;
import io.tallystick.bench.suite.RecoverySuite;
import io.tallystick.bench.suite.SqlSuite;
import io.tallystick.bench.suite.TransferSuite;
import io.tallystick.cli.common.Exit;
import io.tallystick.shard.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/** {@code tally bench}. It is a program of its own, so that no baseline or unverified engine is on a server's class path. */
@Command(
        name = "tally bench",
        description = {
            "Measure Tallystick against its baselines, and print a row for each comparison.",
            "Run nothing else meanwhile. The default suites take about 20 minutes and 8 GiB of memory. All of them take under two hours, 12 GiB and 40 GB of disk."
        })
public final class BenchCommand implements Callable<Integer> {
    private static final List<Suite> HEADLINE =
            List.of(Suite.ENGINE, Suite.UNIFORM, Suite.SCANS, Suite.FINALITY, Suite.NETWORK);

    private static final Set<Suite> ON_LARGE_ENGINE = Set.of(Suite.LARGE, Suite.DELAY);

    /** The suites that {@code --quick} leaves out. */
    private static final Set<Suite> SLOW = Set.of(
            Suite.GATEWAY,
            Suite.COLLECTIONS,
            Suite.TRANSFERS,
            Suite.LEDGER,
            Suite.SQL,
            Suite.PAGING,
            Suite.CLUSTER,
            Suite.ETCD,
            Suite.PROCESS,
            Suite.DISK,
            Suite.OVERWRITES,
            Suite.CAPACITY);

    enum Suite {
        ENGINE,
        UNIFORM,
        SCANS,
        FINALITY,
        NETWORK,
        SQL,
        PAGING,
        DISK,
        OVERWRITES,
        CAPACITY,
        LARGE,
        SHARDS,
        DELAY,
        YCSB,
        GATEWAY,
        COLLECTIONS,
        TRANSFERS,
        LEDGER,
        CLUSTER,
        ETCD,
        PROCESS,
        RECOVERY;

        String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @Parameters(
            paramLabel = "SUITE",
            description =
                    "engine, uniform, scans, finality, network, sql, disk, overwrites, capacity, large, shards, delay, ycsb, gateway, transfers, ledger, cluster, etcd, process or recovery. Default: the first five.")
    List<Suite> suites = new ArrayList<>();

    @Option(
            names = "--quick",
            description =
                    "Use little data and short turns. Unless suites are named, run all but gateway, transfers, ledger, sql, cluster, etcd, process, disk, overwrites and capacity.")
    boolean quick;

    @Option(names = "--all", description = "Run every suite.")
    boolean all;

    @Option(
            names = "--docs",
            paramLabel = "DIR",
            description = "Write the suites' tables into performance.md in this directory, and the charts beside it.")
    @Nullable
    Path docs;

    @Option(names = "--json", paramLabel = "FILE", description = "Also write the rows to this file.")
    @Nullable
    Path json;

    @Option(names = "--charts", paramLabel = "DIR", description = "Write the delay suite's charts here, as SVG.")
    @Nullable
    Path charts;

    @Option(
            names = "--records",
            paramLabel = "N",
            description = "Instead of 10 million. The large suite takes ten times as many.")
    @Nullable
    Integer records;

    @Option(names = "--mix", paramLabel = "MIX", split = ",", description = "Only these of A, B, C and D.")
    List<Mix> mixes = new ArrayList<>();

    @Option(
            names = "--dir",
            paramLabel = "DIR",
            description =
                    "Where the servers keep their files meanwhile. It must be on a real disk. Default: the temporary directory.")
    Path directory = Path.of(System.getProperty("java.io.tmpdir"));

    @Option(names = "--home", hidden = true, description = "Every command takes it, and this one has no use for it.")
    @Nullable
    Path home;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    public static void main(String[] arguments) {
        // The launcher passes on the whole command line.
        var rest = new ArrayList<>(List.of(arguments));
        rest.remove("bench");
        System.exit(new CommandLine(new BenchCommand())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler((problem, given) -> {
                    String cause = problem instanceof UnmatchedArgumentException unmatched
                            ? "there is no suite or option '"
                                    + unmatched.getUnmatched().get(0) + "'"
                            : problem.getMessage();
                    System.err.println("tally: " + cause + "; see 'tally bench --help'");
                    return Exit.BAD_INPUT;
                })
                .registerConverter(Mix.class, BenchCommand::mixNamed)
                .execute(rest.toArray(String[]::new)));
    }

    private static Mix mixNamed(String name) {
        if (!name.matches("[A-Da-d]")) {
            throw new TypeConversionException("it takes A, B, C and D; E is the scans suite");
        }
        return Mix.valueOf(name.toUpperCase(Locale.ROOT));
    }

    @Override
    public Integer call() {
        try (var large = new LargeEngine()) {
            run(large);
            return Exit.DONE;
        } catch (IOException | IllegalArgumentException e) {
            System.err.println("tally: " + e.getMessage());
            return Exit.BAD_INPUT;
        }
    }

    private void run(LargeEngine large) throws IOException {
        List<Suite> chosen = chosen();
        checkArguments(chosen);
        String caption = Machine.caption();
        var report = new Report(System.out);
        var rowsBySuite = new HashMap<String, List<Row>>();
        for (Suite suite : chosen) {
            System.err.println("tally: running the " + suite.label() + " suite");
            int before = report.rows().size();
            Path scratch = Files.createTempDirectory(directory, "tally-bench-");
            try {
                run(suite, plan(scratch), report, large);
            } finally {
                DurableFiles.deleteTree(scratch);
            }
            if (chosen.stream().skip(chosen.indexOf(suite) + 1L).noneMatch(ON_LARGE_ENGINE::contains)) {
                large.close();
            }
            if (json != null) {
                report.writeJson(json);
            }
            rowsBySuite.put(suite.label(), report.rows().stream().skip(before).toList());
            if (docs != null) {
                pageIn(docs).write(rowsBySuite, caption);
            }
        }
    }

    private List<Suite> chosen() {
        if (all && !suites.isEmpty()) {
            throw new IllegalArgumentException("--all runs every suite; leave it out, or name none");
        }
        if (!suites.isEmpty()) {
            return suites;
        }
        return all || quick
                ? Arrays.stream(Suite.values())
                        .filter(suite -> all || !SLOW.contains(suite))
                        .toList()
                : HEADLINE;
    }

    private static PerformancePage pageIn(Path docs) {
        return new PerformancePage(docs.resolve("performance.md"));
    }

    private Plan plan(Path scratch) {
        Plan plan = quick ? Plan.quick(scratch) : Plan.full(scratch);
        return plan.with(Objects.requireNonNullElse(records, plan.records()), mixes.isEmpty() ? plan.mixes() : mixes);
    }

    /** A mistake must not show only after half an hour. */
    private void checkArguments(List<Suite> chosen) throws IOException {
        if (chosen.contains(Suite.NETWORK) || chosen.contains(Suite.YCSB) || chosen.contains(Suite.GATEWAY)) {
            ServerProcess.require("redis-server", "redis-server");
        }
        if (chosen.contains(Suite.ETCD)) {
            ServerProcess.require("etcd", "etcd-server");
        }
        if (records != null && (records < 100_000 || records > 100_000_000)) {
            throw new IllegalArgumentException("--records must be from 100000 to 100000000");
        }
        Path jsonDirectory = json == null ? null : json.toAbsolutePath().getParent();
        for (Path needed : Arrays.asList(directory, charts, docs, jsonDirectory)) {
            if (needed != null && !(Files.isDirectory(needed) && Files.isWritable(needed))) {
                throw new IllegalArgumentException(
                        needed + " is not a directory that you can write in; create it, or choose another");
            }
        }
        if (docs != null) {
            if (quick || records != null || !mixes.isEmpty()) {
                throw new IllegalArgumentException(
                        "--docs takes only figures of the full size; leave out --quick, --records and --mix");
            }
            if (!Files.isRegularFile(pageIn(docs).file())) {
                throw new IllegalArgumentException(docs + " has no performance.md; give --docs the checkout's docs");
            }
            pageIn(docs).requireTablesFor(chosen.stream().map(Suite::label).toList());
        }
    }

    private void run(Suite suite, Plan plan, Report report, LargeEngine large) throws IOException {
        switch (suite) {
            case ENGINE -> new EngineSuite(plan, report).zipf();
            case UNIFORM -> new EngineSuite(plan, report).uniform();
            case SCANS -> new EngineSuite(plan, report).scans();
            case FINALITY -> new EngineSuite(plan, report).shortDelays();
            case LARGE -> new EngineSuite(plan, report).large(large);
            case SHARDS -> new EngineSuite(plan, report).shards();
            case NETWORK -> new NetworkSuite(plan, report).smallRecords();
            case YCSB -> new NetworkSuite(plan, report).ycsb();
            case GATEWAY -> new GatewaySuite(plan, report).run();
            case COLLECTIONS -> new CollectionSuite(plan, report).run();
            case LEDGER -> new LedgerSuite(plan, report).run();
            case TRANSFERS -> new TransferSuite(plan, report).run();
            case SQL -> new SqlSuite(plan, report).run();
            case PAGING -> new SqlSuite(plan, report).paging();
            case CLUSTER -> new DeploymentSuite(plan, report).cluster();
            case ETCD -> new EtcdSuite(plan, report).run();
            case PROCESS -> new DeploymentSuite(plan, report).process();
            case DISK -> new DiskSuite(plan, report).reads();
            case OVERWRITES -> new DiskSuite(plan, report).overwrites();
            case CAPACITY -> new DiskSuite(plan, report).capacity();
            case RECOVERY -> new RecoverySuite(plan, report).run();
            case DELAY -> new DelaySuite(plan, report).run(large, Optional.ofNullable(charts != null ? charts : docs));
        }
    }
}
