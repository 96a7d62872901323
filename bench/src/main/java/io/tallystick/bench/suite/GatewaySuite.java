package io.tallystick.bench.suite;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.bench.load.Sample;
import io.tallystick.bench.network.ServerProcess;
import io.tallystick.bench.report.Report;
import io.tallystick.bench.report.Target;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Stock redis-benchmark against a gateway with final replies, and against Redis syncing every write. */
public record GatewaySuite(Plan plan, Report report) {
    private static final int KEYS = 100_000;

    /** It counts requests rather than time, so each turn is sized by the one before. */
    private static final class Load implements Turns.Contender {
        private final String command;
        private double perSecond = 5000;

        Load(int port, String test, String shape) {
            this.command =
                    "redis-benchmark -h 127.0.0.1 -p " + port + " --csv -r " + KEYS + " -t " + test + " " + shape;
        }

        @Override
        public Sample run(Duration time) throws IOException {
            long operations = 0;
            long nanos = 0;
            while (nanos < time.toNanos()) {
                long requests = Math.max(10_000, (long) (perSecond * Math.min(time.toMillis(), 2000) / 1000));
                String[] words = (command + " -n " + requests).split(" ", -1);
                Process process =
                        new ProcessBuilder(words).redirectErrorStream(true).start();
                String output = new String(process.getInputStream().readAllBytes(), UTF_8);
                if (process.onExit().join().exitValue() != 0) {
                    throw new IOException("redis-benchmark failed: " + output);
                }
                perSecond = Double.parseDouble(output.lines().toList().get(1).split("\"", -1)[3]);
                operations += requests;
                nanos += (long) (requests * 1e9 / perSecond);
            }
            return new Sample(operations, nanos, 0, 0);
        }
    }

    public void run() throws IOException {
        Path home = plan.scratch().resolve("home");
        int ourPort = ServerProcess.freePort();
        try (var node = ServerProcess.tallystick(home);
                var gateway = ServerProcess.gateway(home, ourPort)) {
            int redisPort = ServerProcess.freePort();
            try (var redis = ServerProcess.redis(plan.scratch().resolve("redis"), redisPort)) {
                List<ServerProcess> servers = List.of(node, gateway, redis);
                for (String shape : List.of("-P 256 -c 8", "-c 64")) {
                    for (String test : List.of("set", "get")) {
                        Turns.Contender ours = new Load(ourPort, test, shape).whenQuiet(servers);
                        Turns.Contender baseline = new Load(redisPort, test, shape).whenQuiet(servers);
                        Duration warmUp = plan.warmUp().dividedBy(3);
                        Turns turns = Turns.warmUpAndAlternate(plan, warmUp, List.of(ours, baseline));
                        report.add(
                                turns.throughput("gateway " + test + " " + shape + " vs Redis", Target.atLeast(0.5)));
                    }
                }
            }
        }
    }
}
