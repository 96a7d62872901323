package io.tallystick.bench.suite;

import io.tallystick.bench.load.Mix;
import io.tallystick.bench.load.Sample;
import io.tallystick.bench.load.Worker;
import io.tallystick.bench.network.Crowd;
import io.tallystick.bench.network.ServerProcess;
import io.tallystick.bench.network.TallyLine;
import io.tallystick.bench.report.Row;
import io.tallystick.bench.report.Target;
import io.tallystick.client.Mode;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** One of our servers, its clients, and the processor time of its turns, including background work after each turn. */
final class Side implements Closeable {
    private final ServerProcess server;
    private final Worker<Crowd> crowd;
    private final String config;
    private final int processes;
    private long operations;
    private Duration cpu = Duration.ZERO;

    /** Loads the server through pipelined clients, and closes it with itself. */
    Side(ServerProcess server, int processes, Path home, int records) throws IOException {
        this.server = server;
        this.processes = processes;
        this.config = home.resolve("client.conf").toString();
        this.crowd = new Worker<>(NetworkSuite.CLIENT_HEAP_MEGABYTES, () -> new Crowd(records));
        dial(NetworkSuite.PIPELINES, Mode.DEFERRED);
        crowd.call(Crowd::load);
        server.awaitQuiet();
    }

    void dial(int count, Mode mode) throws IOException {
        String file = config;
        crowd.call(clients -> clients.dial(count, () -> new TallyLine(file, mode)));
    }

    /** Warms both up, and has them take turns. */
    static Turns alternate(Plan plan, Side ours, Side baseline, Mix mix, int batch) throws IOException {
        for (Side side : List.of(ours, baseline)) {
            // Each process compiles its own code, and all on the same cores.
            side.under(mix, batch).run(plan.warmUp(mix).multipliedBy(side.processes));
            side.operations = 0;
            side.cpu = Duration.ZERO;
        }
        return Turns.alternate(plan.turn(), List.of(ours.under(mix, batch), baseline.under(mix, batch)));
    }

    private Turns.Contender under(Mix mix, int batch) {
        return time -> {
            Duration before = server.cpuTime();
            Sample sample = crowd.call(clients -> clients.run(mix, batch, time));
            server.awaitQuiet();
            cpu = cpu.plus(server.cpuTime().minus(before));
            operations += sample.operations();
            return sample;
        };
    }

    Row cpuAgainst(Side baseline, String name) {
        return new Row(name, cpuMicrosEach(), baseline.cpuMicrosEach(), "us", Target.NONE);
    }

    private double cpuMicrosEach() {
        return cpu.toNanos() / 1e3 / operations;
    }

    @Override
    public void close() throws IOException {
        try (server) {
            crowd.close();
        }
    }
}
