package io.tallystick.http.api;

import io.tallystick.client.Entry;
import io.tallystick.client.Range;
import io.tallystick.client.Scan;
import io.tallystick.client.Tallystick;
import io.tallystick.http.wire.Reply;
import java.time.Instant;
import java.util.Optional;

/** Scans and counts. */
final class RangeEndpoints {
    private final Tallystick client;
    private final Workspace workspace;

    RangeEndpoints(Tallystick client, Workspace workspace) {
        this.client = client;
        this.workspace = workspace;
    }

    Reply scan(Request request) {
        Target target = request.target();
        boolean reverse = target.flag("reverse");
        int limit = target.pageSize();
        Optional<Page> page = target.text("page").map(text -> Page.parse(text, reverse));
        boolean ofNow = target.text("as_of").equals(Optional.of("now"));
        Optional<Instant> asOf = page.filter(later -> ofNow).flatMap(Page::asOf).or(() -> target.time("as_of"));
        Range whole = target.range();
        Range range = page.map(Page::bound)
                .map(bound -> reverse ? whole.to(bound) : whole.from(bound))
                .orElse(whole);
        return workspace.reading(limit, () -> {
            Scan scan = asOf.map(client.ledger()::asOf)
                    .map(past -> reverse ? past.reverseScan(range, limit) : past.scan(range, limit))
                    .orElseGet(() -> reverse ? client.reverseScan(range, limit) : client.scan(range, limit))
                    .value();
            return Reply.json(json -> {
                json.writeArrayFieldStart("entries");
                for (Entry entry : scan.entries()) {
                    JsonOutput.entry(json, Optional.of(entry));
                }
                json.writeEndArray();
                json.writeStringField(
                        "next",
                        scan.rest()
                                .map(rest -> Page.of(rest, reverse, asOf).text())
                                .orElse(null));
                if (asOf.isPresent()) {
                    json.writeStringField("as_of", Times.format(asOf.get()));
                }
            });
        });
    }

    Reply count(Request request) {
        Range range = request.target().range();
        long count = request.target()
                .time("as_of")
                .map(time -> client.ledger().asOf(time).count(range))
                .orElseGet(() -> client.count(range))
                .value();
        return Reply.json(json -> json.writeNumberField("count", count));
    }
}
