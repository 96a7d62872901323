package io.tallystick.bench.report;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;

/** Says where and when figures were measured. */
public final class Machine {
    private Machine() {}

    public static String caption() throws IOException {
        List<String> processor = Files.readAllLines(Path.of("/proc/cpuinfo"));
        var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        return "From one run on " + LocalDate.now(ZoneOffset.UTC) + ": " + field(processor, "model name")
                + " (family " + field(processor, "cpu family") + ", model " + field(processor, "model") + "), "
                + system.getAvailableProcessors() + " cores, " + (system.getTotalMemorySize() >> 30) + " GiB, Java "
                + System.getProperty("java.version") + ".";
    }

    private static String field(List<String> lines, String name) {
        return lines.stream()
                .map(line -> line.split("\\s*:\\s*", 2))
                .filter(parts -> parts.length == 2 && parts[0].equals(name))
                .map(parts -> parts[1])
                .findFirst()
                .orElse("unknown");
    }
}
