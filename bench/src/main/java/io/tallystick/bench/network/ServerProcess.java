package io.tallystick.bench.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.node.lifecycle.Threads;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** A server that this run started, and that ends with it. Its memory is read from Linux's /proc. */
public final class ServerProcess implements Closeable {
    private static final Duration QUIET = Duration.ofMillis(150);

    private final Process process;
    private final Thread killer;

    private ServerProcess(String readyText, List<String> program, String... arguments) throws IOException {
        List<String> command =
                Stream.concat(program.stream(), Stream.of(arguments)).toList();
        process = new ProcessBuilder(command).redirectErrorStream(true).start();
        killer = new Thread(this::kill);
        Runtime.getRuntime().addShutdownHook(killer);
        BufferedReader output = process.inputReader(UTF_8);
        var said = new StringBuilder();
        for (String line = ""; !line.contains(readyText); said.append(line).append('\n')) {
            line = output.readLine();
            if (line == null) {
                throw new IOException(command.get(0) + " did not start:\n" + said);
            }
        }
        Threads.daemon("drain", () -> drain(output)).start();
    }

    /** The real launcher, with its own JVM options. */
    public static ServerProcess tallystick(Path home, String... options) throws IOException {
        return new ServerProcess(
                "ready on", List.of(launcher(), "serve", "--home", home.toString(), "--port", "0"), options);
    }

    /** Three nodes that each keep every shard. Each is a child of this process. */
    public static ServerProcess cluster(Path home, int shards) throws IOException {
        List<String> up = List.of(launcher(), "cluster", "up", "--home", home.toString());
        return new ServerProcess("ready with", up, "--nodes", "3", "--shards", Integer.toString(shards));
    }

    public static ServerProcess gateway(Path home, int port) throws IOException {
        List<String> gateway = List.of(launcher(), "gateway", "--home", home.toString());
        return new ServerProcess("ready on", gateway, "--port", Integer.toString(port));
    }

    /** A command of the real launcher that ends by itself. */
    public static ServerProcess command(Path home, String... arguments) throws IOException {
        return new ServerProcess("", List.of(launcher(), "--home", home.toString()), arguments);
    }

    /** A JVM with this one's class path and a server's options. Its arguments are {@code words}, then the directory. */
    public static ServerProcess java(String readyText, String words, Path directory) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String options = "@" + Path.of(launcher()).resolveSibling("server.options");
        var command = new ArrayList<>(List.of(java, options, "-cp", System.getProperty("java.class.path"), "-Xmx2g"));
        command.addAll(List.of(words.split(" ", -1)));
        return new ServerProcess(readyText, command, directory.toString());
    }

    private static String launcher() {
        return Path.of(System.getProperty("tallystick.root", "."), "bin", "tally")
                .toString();
    }

    /** Syncs each write before its reply, and takes no snapshots besides. */
    public static ServerProcess redis(Path directory, int port) throws IOException {
        String files = Files.createDirectories(directory).toString();
        List<String> redis =
                List.of("redis-server", "--bind", "127.0.0.1", "--port", Integer.toString(port), "--dir", files);
        String[] options = {"--appendonly", "yes", "--appendfsync", "always", "--save", "", "--loglevel", "notice"};
        return new ServerProcess("Ready to accept", redis, options);
    }

    /** One member, which serves only once a majority has started. */
    static ServerProcess etcd(String... options) throws IOException {
        return new ServerProcess("", List.of("etcd"), options);
    }

    /** {@code debianPackage} has the program. */
    public static void require(String program, String debianPackage) throws IOException {
        try {
            new ProcessBuilder(program, "--version").start().onExit().join();
        } catch (IOException e) {
            String remedy = "install it, as with 'apt-get install " + debianPackage + "'";
            throw new IOException("these suites need " + program + " on the PATH; " + remedy, e);
        }
    }

    public static int freePort() throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    private static void drain(BufferedReader output) {
        try {
            output.lines()
                    .filter(line -> line.contains("ERROR") || line.contains("WARN ") || line.contains("out of memory"))
                    .forEach(System.err::println);
        } catch (UncheckedIOException ended) {
            // The process is gone.
        }
    }

    /** Waits out a checkpoint or a rewrite of the log, which would otherwise slow the other contender's turn. */
    public void awaitQuiet() {
        Duration before;
        do {
            before = cpuTime();
            LockSupport.parkNanos(QUIET.toNanos());
        } while (cpuTime().minus(before).compareTo(QUIET.dividedBy(10).multipliedBy(family().count())) > 0
                || isRewriting());
    }

    /** Redis forks to rewrite its log, and the child mostly waits for the disk. */
    private boolean isRewriting() {
        return process.children()
                .anyMatch(child -> child.info().command().orElse("").contains("redis"));
    }

    private Stream<ProcessHandle> family() {
        return Stream.concat(Stream.of(process.toHandle()), process.children());
    }

    /** Includes the processor time of the server's children. */
    public Duration cpuTime() {
        return family().map(each -> each.info().totalCpuDuration().orElse(Duration.ZERO))
                .reduce(Duration.ZERO, Duration::plus);
    }

    public long residentBytes() throws IOException {
        return status("VmRSS:");
    }

    public long peakResidentBytes() throws IOException {
        return status("VmHWM:");
    }

    /** Waits for the command to end, and throws if it failed. */
    public long awaitPeakResidentBytes() throws IOException {
        long peak = 0;
        while (process.isAlive()) {
            try {
                peak = Math.max(peak, peakResidentBytes());
            } catch (IOException ended) {
                break;
            }
            LockSupport.parkNanos(QUIET.toNanos() / 10);
        }
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException("a command ended with " + process.exitValue());
        }
        return peak;
    }

    private long status(String field) throws IOException {
        return Files.readAllLines(Path.of("/proc", Long.toString(process.pid()), "status")).stream()
                .filter(line -> line.startsWith(field))
                .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("[^0-9]", "")))
                .sum();
    }

    /** Sends SIGTERM, and waits. */
    public void stop() {
        process.toHandle().destroy();
        process.onExit().join();
    }

    private void kill() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
    }

    /** Sends SIGKILL. */
    @Override
    public void close() {
        kill();
        Runtime.getRuntime().removeShutdownHook(killer);
    }
}
