package io.tallystick.cli.server;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.sun.management.HotSpotDiagnosticMXBean;
import io.tallystick.node.lifecycle.Threads;
import java.lang.management.ManagementFactory;

/**
 * Keeps a server's heap in proportion to what it holds. Left alone, G1 lets old garbage nearly fill the heap before it
 * marks, then grows the heap for being nearly full, and so creeps up to the maximum under a steady load.
 */
final class HeapTrimmer {
    private static final long PERIOD_SECONDS = 5;

    /** More than the young generation, so that its filling alone never triggers a collection. */
    private static final long MIN_GROWTH_BYTES = 64 << 20;

    /** The least heap that has been in use since the last collection. */
    private long floor = Long.MAX_VALUE;

    /** Does nothing unless the JVM's options make an explicit collection concurrent. */
    static void start() {
        HotSpotDiagnosticMXBean jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        if (jvm != null && isOn(jvm, "UseG1GC") && isOn(jvm, "ExplicitGCInvokesConcurrent")) {
            var unused = Threads.timer("heap")
                    .scheduleWithFixedDelay(new HeapTrimmer()::collectIfGrown, PERIOD_SECONDS, PERIOD_SECONDS, SECONDS);
        }
    }

    private static boolean isOn(HotSpotDiagnosticMXBean jvm, String option) {
        return Boolean.parseBoolean(jvm.getVMOption(option).getValue());
    }

    private void collectIfGrown() {
        long used = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
        floor = Math.min(floor, used);
        if (used - floor > Math.max(floor / 2, MIN_GROWTH_BYTES)) {
            System.gc();
            floor = Long.MAX_VALUE;
        }
    }
}
