package io.tallystick.node.monitor;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.tallystick.shard.engine.ShardMetrics;
import java.io.IOException;
import java.io.StringWriter;
import java.util.concurrent.TimeUnit;

/** An overview as the console's script reads it. The format is not an API, and may change. */
final class ConsoleData {
    private ConsoleData() {}

    static String json(Overview overview) throws IOException {
        var text = new StringWriter();
        try (JsonGenerator out = new JsonFactory().createGenerator(text)) {
            out.writeStartObject();
            out.writeNumberField("node", overview.node());
            out.writeBooleanField("ready", overview.isReady());
            out.writeNumberField("alarms", overview.alarms());
            out.writeStringField("lastAlarm", overview.lastAlarm());
            out.writeArrayFieldStart("nodes");
            for (Overview.NodeView node : overview.nodes()) {
                out.writeStartObject();
                out.writeNumberField("number", node.number());
                out.writeStringField("address", node.address());
                out.writeBooleanField("up", node.up());
                out.writeNumberField("alarms", node.alarms());
                out.writeEndObject();
            }
            out.writeEndArray();
            out.writeArrayFieldStart("shards");
            for (Overview.ShardView shard : overview.shards()) {
                write(shard, out);
            }
            out.writeEndArray();
            out.writeEndObject();
        }
        return text.toString();
    }

    private static void write(Overview.ShardView shard, JsonGenerator out) throws IOException {
        out.writeStartObject();
        out.writeNumberField("number", shard.number());
        out.writeStringField("role", shard.role());
        out.writeNumberField("leader", shard.leader().orElse(-1));
        if (shard.metrics().isPresent()) {
            ShardMetrics metrics = shard.metrics().get();
            out.writeNumberField("requests", metrics.gauges().requests());
            out.writeNumberField("deferred", metrics.gauges().deferredCells());
            out.writeNumberField("lsn", metrics.gauges().durableLsn());
            out.writeNumberField("lagMillis", TimeUnit.NANOSECONDS.toMillis(metrics.lagNanos(System.nanoTime())));
        }
        out.writeEndObject();
    }
}
