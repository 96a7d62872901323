package io.tallystick.bench.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.bench.load.Mix;
import io.tallystick.bench.load.Sample;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.htrace.core.HTraceConfiguration;
import org.apache.htrace.core.Tracer;
import org.jspecify.annotations.Nullable;
import site.ycsb.ClientThread;
import site.ycsb.DB;
import site.ycsb.DBFactory;
import site.ycsb.measurements.Measurements;
import site.ycsb.measurements.exporter.TextMeasurementsExporter;
import site.ycsb.workloads.CoreWorkload;

/** YCSB's own workload, threads and measurements, run in a JVM that stays warm from one turn to the next. */
public final class StockYcsb implements Closeable {
    private static final int THREADS = 64;

    private final String binding;
    private final int records;
    private final Properties properties = new Properties();
    private final Tracer tracer =
            new Tracer.Builder("bench").conf(HTraceConfiguration.EMPTY).build();

    public StockYcsb(String binding, int records, String setting, String value) {
        this.binding = binding;
        this.records = records;
        properties.setProperty(setting, value);
        properties.setProperty("recordcount", Integer.toString(records));
        properties.setProperty("operationcount", "0");
        properties.setProperty("requestdistribution", "zipfian");
        Measurements.setProperties(properties);
        // Each thread would say this at each turn.
        System.setErr(new PrintStream(System.err, true, UTF_8) {
            @Override
            public void println(@Nullable String line) {
                if (line == null || !line.startsWith("DBWrapper: report latency")) {
                    super.println(line);
                }
            }
        });
    }

    public Sample load() throws Exception {
        return drive(false, records / THREADS, Duration.ofDays(1));
    }

    public Sample run(Mix mix, Duration time) throws Exception {
        properties.setProperty("readproportion", Double.toString(1 - mix.writeShare()));
        properties.setProperty("updateproportion", Double.toString(mix.writeShare()));
        return drive(true, 0, time);
    }

    /** Each thread makes {@code count} operations, or with 0 goes on until the time is up. */
    private Sample drive(boolean transactions, int count, Duration time) throws Exception {
        var workload = new CoreWorkload();
        workload.init(properties);
        var ended = new CountDownLatch(THREADS);
        var clients = new ArrayList<ClientThread>();
        for (int i = 0; i < THREADS; i++) {
            DB database = DBFactory.newDB(binding, properties, tracer);
            int share = count + (!transactions && i < records % THREADS ? 1 : 0);
            clients.add(new ClientThread(database, transactions, workload, properties, share, -1, ended));
        }
        long start = System.nanoTime();
        clients.forEach(client -> new Thread(client).start());
        if (!ended.await(time.toNanos(), TimeUnit.NANOSECONDS)) {
            workload.requestStop();
            ended.await();
        }
        long nanos = System.nanoTime() - start;
        requireAllOk();
        return new Sample(clients.stream().mapToLong(ClientThread::getOpsDone).sum(), nanos, 0, 0);
    }

    private static void requireAllOk() throws IOException {
        var report = new ByteArrayOutputStream();
        try (var exporter = new TextMeasurementsExporter(report)) {
            Measurements.getMeasurements().exportMeasurements(exporter);
        }
        if (report.toString(UTF_8).lines().anyMatch(line -> line.contains("Return=") && !line.contains("Return=OK"))) {
            throw new IOException("some operations failed:\n" + report.toString(UTF_8));
        }
    }

    @Override
    public void close() {
        tracer.close();
    }
}
