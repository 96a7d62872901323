package io.tallystick.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.node.Node;
import io.tallystick.tests.support.Directories;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Nodes;
import io.tallystick.tests.support.Prerequisites;
import io.tallystick.ycsb.TallystickBinding;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.Vector;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.DBException;
import site.ycsb.Status;
import site.ycsb.StringByteIterator;

/** The binding, and stock YCSB's client over it. */
@SuppressWarnings("JdkObsolete") // YCSB's interface has Vector in it.
class YcsbTest extends HomeFixture {
    @AutoClose
    private Node node;

    @BeforeEach
    void serve() throws IOException {
        node = Nodes.start(home, 2);
    }

    @Test
    void threadsUpdatingDifferentFieldsOfOneRecordKeepBothUpdates() throws Exception {
        DB db = binding();
        db.insert("t", "row", fields(Map.of("left", "0", "right", "0", "still", "here")));
        var together = new CyclicBarrier(2);
        Function<String, Callable<Void>> updater = field -> () -> {
            DB own = binding();
            for (int i = 1; i <= 200; i++) {
                together.await(1, TimeUnit.MINUTES);
                assertThat(own.update("t", "row", fields(Map.of(field, "" + i))))
                        .isEqualTo(Status.OK);
                together.await(1, TimeUnit.MINUTES);
                assertThat(read(own, null)).isEqualTo(Map.of("left", "" + i, "right", "" + i, "still", "here"));
            }
            own.cleanup();
            return null;
        };
        ExecutorService pool = Executors.newFixedThreadPool(2);
        for (Future<Void> done : pool.invokeAll(List.of(updater.apply("left"), updater.apply("right")))) {
            done.get();
        }
        pool.shutdown();
        db.cleanup();
    }

    @Test
    void readsAndScansReturnOnlyTheFieldsAndTableAskedFor() throws DBException {
        DB db = binding();
        db.insert("t", "row", fields(Map.of("a", "1", "b", "2")));
        db.insert("t", "second", fields(Map.of("a", "3", "b", "4")));
        db.insert("u", "other", fields(Map.of("b", "5")));
        assertThat(read(db, Set.of("b"))).isEqualTo(Map.of("b", "2"));
        var rows = new Vector<HashMap<String, ByteIterator>>();
        assertThat(db.scan("t", "r", 10, Set.of("b"), rows)).isEqualTo(Status.OK);
        assertThat(rows.stream().map(StringByteIterator::getStringMap))
                .containsExactly(Map.of("b", "2"), Map.of("b", "4"));

        assertThat(db.delete("t", "row")).isEqualTo(Status.OK);
        assertThat(db.delete("t", "row")).isEqualTo(Status.NOT_FOUND);
        assertThat(db.read("t", "row", null, new HashMap<>())).isEqualTo(Status.NOT_FOUND);
        assertThat(db.update("t", "row", fields(Map.of()))).isEqualTo(Status.NOT_FOUND);
        db.cleanup();
    }

    @Test
    @Tag("long")
    void stockWorkloadsRunWithNoErrors() throws Exception {
        Path workloads = Prerequisites.sharedData("ycsb");
        assertRuns("load", workloads.resolve("workloada"));
        for (char workload : "abcfde".toCharArray()) {
            assertRuns("run", workloads.resolve("workload" + workload));
        }
    }

    @Test
    void shippedWorkloadsHaveTheStockFigures() throws IOException {
        Path stock = Prerequisites.sharedData("ycsb");
        for (char workload : "abcdef".toCharArray()) {
            assertThat(settings(shipped(workload))).isEqualTo(settings(stock.resolve("workload" + workload)));
        }
    }

    @Test
    @Tag("long")
    @Tag("parallel")
    void violationFailsTheRunOfAStockYcsb() throws Exception {
        // With none of the server on the class path, as in a stock YCSB.
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> entry.matches(
                        ".*(site/ycsb|htrace|codehaus|HdrHistogram|netty|bouncycastle|/protocol/|/client/).*"))
                .collect(Collectors.joining(File.pathSeparator));
        node.close();
        Directories.copy(home.root(), directory.resolve("old"));
        node = Nodes.start(home, 2);
        // Without retries, a load stops at the write that the restart interrupts, before it can meet the rollback.
        var arguments = new ArrayList<>(List.of("site.ycsb.Client", "-load", "-s"));
        arguments.addAll(List.of("-db", TallystickBinding.class.getName(), "-P", "" + shipped('a')));
        for (String property : List.of(
                "recordcount=10000000",
                "status.interval=1",
                "core_workload_insertion_retry_limit=100",
                "core_workload_insertion_retry_interval=1",
                "tallystick.mode=online",
                "tallystick.config=" + home.clientConfig())) {
            arguments.addAll(List.of("-p", property));
        }
        try (var ycsb = new JavaProcess(directory, List.of(), classPath, arguments.toArray(String[]::new))
                .awaitOutput("[INSERT: Count=")) {
            ycsb.awaitOutput(" 2 sec: ");
            node.close();
            Directories.copy(directory.resolve("old"), home.root());
            node = Nodes.start(home, 2);
            assertThat(ycsb.awaitExit()).as(ycsb.output()).isEqualTo(3);
            assertThat(ycsb.output()).contains("the run has failed: integrity violation");
        }
    }

    private void assertRuns(String phase, Path workload) throws Exception {
        try (JavaProcess ycsb = JavaProcess.tally(
                home, "ycsb", phase, "-P", workload.toString(), "-p", "dataintegrity=true", "-threads", "4")) {
            assertThat(ycsb.awaitExit()).as(ycsb.output()).isZero();
            assertThat(ycsb.output().lines().filter(line -> line.contains("Return=")))
                    .isNotEmpty()
                    .allMatch(line -> line.contains("Return=OK"));
        }
    }

    private static Path shipped(char workload) {
        return Prerequisites.ROOT.resolve("client/ycsb/workloads/workload" + workload);
    }

    /** A proportion of zero says the same as none, for all but reads and updates. */
    private static Properties settings(Path file) throws IOException {
        var settings = new Properties();
        try (InputStream in = Files.newInputStream(file)) {
            settings.load(in);
        }
        List.of("scanproportion", "insertproportion").forEach(name -> settings.remove(name, "0"));
        return settings;
    }

    private DB binding() throws DBException {
        var db = new TallystickBinding();
        db.getProperties().setProperty("tallystick.config", home.clientConfig().toString());
        db.init();
        return db;
    }

    private static Map<String, String> read(DB db, Set<String> wanted) {
        var result = new HashMap<String, ByteIterator>();
        assertThat(db.read("t", "row", wanted, result)).isEqualTo(Status.OK);
        return StringByteIterator.getStringMap(result);
    }

    private static Map<String, ByteIterator> fields(Map<String, String> values) {
        return StringByteIterator.getByteIteratorMap(values);
    }
}
