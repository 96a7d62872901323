package io.tallystick.bench.suite;

import io.tallystick.bench.load.Mix;
import io.tallystick.bench.load.Operations;
import io.tallystick.bench.network.ServerProcess;
import io.tallystick.bench.report.Report;
import io.tallystick.bench.report.Target;
import java.io.IOException;
import java.nio.file.Path;

/** The verifier in a process of its own, with a 96 MiB heap, against the verifier in the server's. */
public record ProcessSuite(Plan plan, Report report) {
    public void run() throws IOException {
        Path apart = plan.scratch().resolve("process");
        Path embedded = plan.scratch().resolve("embedded");
        try (var ours = new Side(
                        ServerProcess.tallystick(apart, "--placement", "process", "--verifier-heap", "96m"),
                        2,
                        apart,
                        plan.records());
                var baseline = new Side(ServerProcess.tallystick(embedded), 1, embedded, plan.records())) {
            for (Mix mix : plan.mixes()) {
                Turns turns = Side.alternate(plan, ours, baseline, mix, Operations.BATCH);
                report.add(
                        turns.throughput("pipelined " + mix + ", process placement vs embedded", Target.atLeast(0.7)));
            }
        }
    }
}
