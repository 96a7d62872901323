package io.tallystick.bench.suite;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;

/** The JIT compilers of this process and those that it has started, as Linux's /proc shows them. */
final class Compilers {
    private Compilers() {}

    /** The processor time that they have used so far. */
    static Duration cpuTime() {
        return Duration.ofNanos(Stream.concat(
                        Stream.of(ProcessHandle.current()),
                        ProcessHandle.current().descendants())
                .mapToLong(Compilers::nanosOf)
                .sum());
    }

    private static long nanosOf(ProcessHandle process) {
        long nanos = 0;
        try (Stream<Path> threads = Files.list(Path.of("/proc", Long.toString(process.pid()), "task"))) {
            for (Path thread : threads.toList()) {
                nanos += nanosOf(thread);
            }
        } catch (IOException ended) {
            // A process that has ended compiles nothing.
        }
        return nanos;
    }

    private static long nanosOf(Path thread) {
        try {
            return Files.readString(thread.resolve("comm")).contains(" Compiler")
                    ? Long.parseLong(
                            Files.readString(thread.resolve("schedstat")).split(" ", -1)[0])
                    : 0;
        } catch (IOException ended) {
            return 0;
        }
    }
}
