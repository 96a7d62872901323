package io.tallystick.node.monitor;

import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.tallystick.shard.engine.ShardMetrics;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;

/** An overview in Prometheus's format. A shard's counters begin again with each incarnation. */
final class NodeMetrics {
    private final PrometheusMeterRegistry process = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    NodeMetrics() {
        Stream.of(new JvmMemoryMetrics(), new JvmThreadMetrics(), new FileDescriptorMetrics(), new UptimeMetrics())
                .forEach(binder -> binder.bindTo(process));
    }

    String scrape(Overview overview) {
        // Shards and roles come and go, so each scrape gets a new registry that holds no stale meters.
        var registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        registry.counter("tallystick.violations").increment(overview.alarms());
        gauge(registry, "ready", Tags.empty(), overview.isReady() ? 1 : 0);
        overview.nodes()
                .forEach(node -> gauge(registry, "peer.up", Tags.of("peer", "" + node.number()), node.up() ? 1 : 0));
        for (Overview.ShardView shard : overview.shards()) {
            Tags tags = Tags.of("shard", "" + shard.number());
            gauge(registry, "shard.role", tags.and("role", shard.role()), 1);
            gauge(registry, "shard.ready", tags, shard.ready() ? 1 : 0);
            shard.metrics().ifPresent(metrics -> add(registry, tags, metrics));
        }
        String text = registry.scrape();
        registry.close();
        return text + process.scrape();
    }

    private static void add(MeterRegistry registry, Tags tags, ShardMetrics metrics) {
        ShardMetrics.Gauges gauges = metrics.gauges();
        registry.counter("tallystick.requests", tags).increment((double) gauges.requests());
        timer(registry, "reply", tags, metrics, ShardMetrics::replies);
        timer(registry, "finality", tags, metrics, ShardMetrics::epochs);
        gauge(registry, "verification.lag.seconds", tags, metrics.lagNanos(System.nanoTime()) / 1e9);
        gauge(registry, "deferred.cells", tags, gauges.deferredCells());
        gauge(registry, "memory.bytes", tags, gauges.memoryBytes());
        gauge(registry, "log.durable.lsn", tags, gauges.durableLsn());
        gauge(registry, "log.unsynced.bytes", tags, gauges.unsyncedLogBytes());
        gauge(registry, "log.since.checkpoint.bytes", tags, gauges.unsavedLogBytes());
        gauge(registry, "checkpoint.bytes", tags, gauges.checkpointBytes());
        gauge(registry, "parts.prepared", tags, gauges.preparedParts());
        gauge(registry, "parts.in.doubt", tags, gauges.partsInDoubt());
        gauge(registry, "decisions", tags, gauges.decisions());
        gauge(registry, "snapshots", tags, gauges.snapshots());
        gauge(registry, "past.cells", tags, gauges.pastCells());
    }

    private static void gauge(MeterRegistry registry, String name, Tags tags, Number value) {
        Gauge.builder("tallystick." + name, () -> value).tags(tags).register(registry);
    }

    private static void timer(
            MeterRegistry registry,
            String name,
            Tags tags,
            ShardMetrics metrics,
            Function<ShardMetrics, ShardMetrics.Timing> timing) {
        FunctionTimer.builder(
                        "tallystick." + name,
                        metrics,
                        each -> timing.apply(each).count(),
                        each -> (double) timing.apply(each).nanos(),
                        TimeUnit.NANOSECONDS)
                .tags(tags)
                .register(registry);
    }
}
