package io.tallystick.bench.report;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.tallystick.bench.load.Details;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Prints each row as it comes, as a Markdown table, and keeps them all for the JSON file. */
public final class Report {
    private static final String LINE =
            "| %-62s | %16s | %16s | %6s | %-7s | %-3s | %11s | %15s | %15s | %13s | %13s |%n";

    private final PrintStream out;
    private final List<Row> rows = new ArrayList<>();

    public Report(PrintStream out) {
        this.out = out;
    }

    public void add(Row row) {
        if (rows.isEmpty()) {
            out.printf(
                    Locale.ROOT,
                    LINE,
                    "name",
                    "ours",
                    "baseline",
                    "ratio",
                    "target",
                    "met",
                    "worst delay",
                    "99% (ms)",
                    "99.9% (ms)",
                    "switches",
                    "syncs");
            out.print(String.format(
                            Locale.ROOT,
                            LINE,
                            row.columns().stream().map(cell -> "").toArray())
                    .replace(' ', '-'));
        }
        rows.add(row);
        out.printf(Locale.ROOT, LINE, row.columns().toArray());
        out.flush();
    }

    public List<Row> rows() {
        return List.copyOf(rows);
    }

    /** An array of objects. The target and met are null in a row that is only reported. */
    public void writeJson(Path file) throws IOException {
        try (JsonGenerator json =
                new JsonFactory().createGenerator(Files.newOutputStream(file)).useDefaultPrettyPrinter()) {
            json.writeStartArray();
            for (Row row : rows) {
                json.writeStartObject();
                json.writeStringField("name", row.name());
                json.writeNumberField("ours", row.ours());
                json.writeNumberField("baseline", row.baseline());
                json.writeNumberField("ratio", row.ratio());
                if (row.target().exists()) {
                    json.writeNumberField("target", row.target().bound());
                    json.writeBooleanField("met", row.target().isMetBy(row.ratio()));
                    json.writeStringField("better", row.target().upper() ? "lower" : "higher");
                } else {
                    json.writeNullField("target");
                    json.writeNullField("met");
                }
                json.writeStringField("unit", row.unit());
                if (row.worstDelayNanos() > 0) {
                    json.writeNumberField("worst_delay_ms", row.worstDelayNanos() / 1e6);
                }
                if (!row.details().isEmpty()) {
                    writeDetails(json, "ours_details", row.details().get(0));
                    writeDetails(json, "baseline_details", row.details().get(1));
                }
                json.writeEndObject();
            }
            json.writeEndArray();
            json.writeRaw('\n');
        }
    }

    private static void writeDetails(JsonGenerator json, String name, Details details) throws IOException {
        json.writeObjectFieldStart(name);
        json.writeNumberField("p99_us", details.p99Micros());
        json.writeNumberField("p999_us", details.p999Micros());
        json.writeNumberField("context_switches", details.switches());
        json.writeNumberField("syncs", details.syncs());
        json.writeEndObject();
    }
}
