package io.tallystick.bench;

import io.tallystick.bench.load.Mix;
import io.tallystick.bench.network.ServerProcess;
import io.tallystick.bench.report.Report;
import io.tallystick.bench.suite.DelaySuite;
import io.tallystick.bench.suite.DeploymentSuite;
import io.tallystick.bench.suite.DiskSuite;
import io.tallystick.bench.suite.EngineSuite;
import io.tallystick.bench.suite.GatewaySuite;
import io.tallystick.bench.suite.LargeEngine;
import io.tallystick.bench.suite.NetworkSuite;
import io.tallystick.bench.suite.Plan;
import io.tallystick.bench.suite.RecoverySuite;
import io.tallystick.bench.suite.SqlSuite;
import io.tallystick.cli.common.Exit;
import io.tallystick.shard.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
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

/** {@code tally bench}. It is a program of its own, so that no baseline or unverified engine is on a server's class path. */
@Command(
        name = "tally bench",
        description = {
            "Measure Tallystick against its baselines, and print a row for each comparison.",
            "Run nothing else meanwhile. All the suites take about two hours, 12 GiB of memory and 40 GB of disk."
        })
public final class BenchCommand implements Callable<Integer> {
    /** The suites that {@code --quick} leaves out. */
    private static final Set<Suite> SLOW =
            Set.of(Suite.GATEWAY, Suite.SQL, Suite.CLUSTER, Suite.PROCESS, Suite.DISK, Suite.OVERWRITES);

    enum Suite {
        RECOVERY,
        NETWORK,
        YCSB,
        GATEWAY,
        SQL,
        CLUSTER,
        PROCESS,
        ENGINE,
        UNIFORM,
        SCANS,
        SHARDS,
        LARGE,
        DELAY,
        DISK,
        OVERWRITES
    }

    @Parameters(
            paramLabel = "SUITE",
            description =
                    "recovery, network, ycsb, gateway, sql, cluster, process, engine, uniform, scans, shards, large, delay, disk or overwrites. Default: all.")
    List<Suite> suites = new ArrayList<>();

    @Option(
            names = "--quick",
            description =
                    "Use little data and short turns, and leave out gateway, sql, cluster, process, disk and overwrites unless they are named.")
    boolean quick;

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
                .execute(rest.toArray(String[]::new)));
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
        var chosen = new ArrayList<>(suites.isEmpty() ? List.of(Suite.values()) : suites);
        if (suites.isEmpty() && quick) {
            chosen.removeAll(SLOW);
        }
        checkArguments(chosen);
        var report = new Report(System.out);
        for (Suite suite : chosen) {
            System.err.println("tally: running the " + suite.name().toLowerCase(Locale.ROOT) + " suite");
            Path scratch = Files.createTempDirectory(directory, "tally-bench-");
            try {
                run(suite, plan(scratch), report, large);
            } finally {
                DurableFiles.deleteTree(scratch);
            }
            if (json != null) {
                report.writeJson(json);
            }
        }
    }

    private Plan plan(Path scratch) {
        Plan plan = quick ? Plan.quick(scratch) : Plan.full(scratch);
        return plan.with(Objects.requireNonNullElse(records, plan.records()), mixes.isEmpty() ? plan.mixes() : mixes);
    }

    /** A mistake must not show only after half an hour. */
    private void checkArguments(List<Suite> chosen) throws IOException {
        if (chosen.contains(Suite.NETWORK) || chosen.contains(Suite.YCSB) || chosen.contains(Suite.GATEWAY)) {
            ServerProcess.requireRedis();
        }
        if (records != null && (records < 100_000 || records > 100_000_000)) {
            throw new IllegalArgumentException("--records must be from 100000 to 100000000");
        }
        if (mixes.contains(Mix.E) || mixes.contains(Mix.PUTS)) {
            throw new IllegalArgumentException("--mix takes A, B, C and D; E is the scans suite");
        }
        Path jsonDirectory = json == null ? null : json.toAbsolutePath().getParent();
        for (Path needed : Arrays.asList(directory, charts, jsonDirectory)) {
            if (needed != null && !(Files.isDirectory(needed) && Files.isWritable(needed))) {
                throw new IllegalArgumentException(
                        needed + " is not a directory that you can write in; create it, or choose another");
            }
        }
    }

    private void run(Suite suite, Plan plan, Report report, LargeEngine large) throws IOException {
        switch (suite) {
            case ENGINE -> new EngineSuite(plan, report).zipf();
            case UNIFORM -> new EngineSuite(plan, report).uniform();
            case SCANS -> new EngineSuite(plan, report).scans();
            case LARGE -> new EngineSuite(plan, report).large(large);
            case SHARDS -> new EngineSuite(plan, report).shards();
            case NETWORK -> new NetworkSuite(plan, report).smallRecords();
            case YCSB -> new NetworkSuite(plan, report).ycsb();
            case GATEWAY -> new GatewaySuite(plan, report).run();
            case SQL -> new SqlSuite(plan, report).run();
            case CLUSTER -> new DeploymentSuite(plan, report).cluster();
            case PROCESS -> new DeploymentSuite(plan, report).process();
            case DISK -> new DiskSuite(plan, report).reads();
            case OVERWRITES -> new DiskSuite(plan, report).overwrites();
            case RECOVERY -> new RecoverySuite(plan, report).run();
            case DELAY -> new DelaySuite(plan, report).run(large, Optional.ofNullable(charts));
        }
    }
}
