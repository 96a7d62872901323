package io.tallystick.tests.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.node.home.Home;
import io.tallystick.tests.support.Directories;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Prerequisites;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs the {@code tally} of one build, the released one or this one, in processes that end when it is closed. */
final class Release implements AutoCloseable {
    private final Path directory;
    private final Path root;
    private final String classPath;
    private final List<JavaProcess> started = new ArrayList<>();

    private Release(Path directory, Path root, String classPath) {
        this.directory = directory;
        this.root = root;
        this.classPath = classPath;
    }

    /** The processes' output goes to {@code directory}. */
    static Release last(Path directory) {
        Path root = Prerequisites.release();
        return new Release(
                directory, root, root.resolve("cli/target/tally.jar") + ":" + root.resolve("cli/target/lib") + "/*");
    }

    static Release next(Path directory) {
        return new Release(directory, Prerequisites.ROOT, System.getProperty("java.class.path"));
    }

    /** Any main class of the build. */
    JavaProcess java(String... arguments) throws IOException {
        return javaUnder(List.of(), arguments);
    }

    JavaProcess javaUnder(List<String> wrapper, String... arguments) throws IOException {
        Stream<String> options = Stream.of(
                "@" + root.resolve("bin/server.options"), "-Xmx320m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
        var process = new JavaProcess(
                directory,
                wrapper,
                classPath,
                Stream.concat(options, Stream.of(arguments)).toArray(String[]::new));
        started.add(process);
        return process;
    }

    JavaProcess tally(List<String> properties, Home home, String... arguments) throws IOException {
        return java(Stream.of(
                        properties,
                        List.of("io.tallystick.cli.Tally", "--home", home.root().toString()),
                        List.of(arguments))
                .flatMap(List::stream)
                .toArray(String[]::new));
    }

    JavaProcess serve(Home home, String... options) throws IOException, InterruptedException {
        return tally(
                        List.of(),
                        home,
                        Stream.concat(Stream.of("serve"), Stream.of(options)).toArray(String[]::new))
                .awaitOutput("ready on");
    }

    /** Returns what the command printed, on both streams. */
    String run(int code, Home home, String... arguments) throws IOException, InterruptedException {
        JavaProcess command = tally(List.of(), home, arguments);
        assertThat(command.awaitExit()).as(command.output()).isEqualTo(code);
        return command.output();
    }

    /** The command must fail with that message and no stack trace, and leave the data as it is. */
    void assertRefuses(int code, String message, Home home, String... arguments)
            throws IOException, InterruptedException {
        Map<Path, String> before = stored(home);
        assertThat(run(code, home, arguments)).contains(message).doesNotContain("\tat ");
        assertThat(stored(home)).isEqualTo(before);
        assertThat(home.root().resolve("alarms")).doesNotExist();
    }

    /** RocksDB's working copy is made again at each start, and a start takes an incarnation before it reads the log. */
    private static Map<Path, String> stored(Home home) throws IOException {
        Map<Path, String> files = Directories.contents(home.root());
        files.keySet()
                .removeIf(file -> file.endsWith("lock")
                        || file.endsWith("trust/counter")
                        || file.endsWith("verifier.pid")
                        || file.getParent().endsWith("rocksdb"));
        return files;
    }

    /** Ends its processes, none of which may have raised an alarm. */
    @Override
    public void close() throws IOException {
        started.forEach(JavaProcess::close);
        for (JavaProcess process : started) {
            assertThat(process.output()).doesNotContainIgnoringCase("integrity violation");
        }
    }
}
