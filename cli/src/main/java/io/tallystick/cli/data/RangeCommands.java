package io.tallystick.cli.data;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tallystick.cli.common.Arguments;
import io.tallystick.cli.common.ClientCommand;
import io.tallystick.cli.common.Exit;
import io.tallystick.cli.common.Text;
import io.tallystick.client.Entry;
import io.tallystick.client.Range;
import io.tallystick.client.Receipts;
import io.tallystick.client.Result;
import io.tallystick.client.Scan;
import io.tallystick.client.Tallystick;
import io.tallystick.client.View;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The commands on a range of keys. */
public final class RangeCommands {
    private RangeCommands() {}

    abstract static class OnRange extends ClientCommand {
        @Option(names = "--from", paramLabel = "KEY", description = "Only this key and those after it.")
        String from = "";

        @Option(names = "--to", paramLabel = "KEY", description = "Only keys before this one.")
        @Nullable
        String to;

        @Option(names = "--prefix", paramLabel = "PREFIX", description = "Only keys that start with this.")
        String prefix = "";

        @Option(names = "--as-of", paramLabel = "TIME", description = "The state that kept keys had then.")
        @Nullable
        Instant asOf;

        @Option(names = "--snapshot", description = "See one instant on all shards, whatever is written meanwhile.")
        boolean snapshot;

        /** The state to read, or empty for one that changes as it is read. Closing the client closes a snapshot. */
        final Optional<View> view(Tallystick client) {
            if (snapshot && asOf != null) {
                throw new IllegalArgumentException("give --as-of or --snapshot, not both; each is one instant");
            }
            return snapshot
                    ? Optional.of(client.snapshot(range()))
                    : Optional.ofNullable(asOf).map(client.ledger()::asOf);
        }

        final Range range() {
            Range range = Range.prefix(Arguments.bytes(prefix)).from(Arguments.bytes(from));
            return to == null ? range : range.to(Arguments.bytes(to));
        }
    }

    @Command(name = "count", description = "Print the number of keys, proved complete.")
    public static final class Count extends OnRange {
        @Override
        protected int run(Tallystick client) throws IOException {
            Result<Long> count = view(client).map(view -> view.count(range())).orElseGet(() -> client.count(range()));
            println(whenFinal(client, count).toString());
            return Exit.DONE;
        }
    }

    @Command(
            name = "scan",
            description = {
                "Print lines of key, tab, value, in key order and proved complete.",
                "Backslashes, control characters and bytes that are not UTF-8 are escaped, as \\\\, \\t, \\n, \\r or \\xNN."
            })
    public static final class ScanCommand extends OnRange {
        /** Each page is held until it is verified. That takes a sweep, so smaller pages would be slower. */
        private static final int PAGE_ENTRIES = 50_000;

        @Option(names = "--limit", paramLabel = "N", description = "Print at most this many.")
        long limit = Long.MAX_VALUE;

        @Option(names = "--reverse", description = "Print the greatest key first. --from is still the lower bound.")
        boolean reverse;

        @Option(names = "--json", description = "Print JSON Lines with key, value and version.")
        boolean json;

        @Mixin
        ReceiptFile receipt = new ReceiptFile();

        @Override
        protected int run(Tallystick client) throws IOException {
            if (limit < 0) {
                throw new IllegalArgumentException("--limit cannot be negative");
            }
            if (reverse && to != null && Arrays.compareUnsigned(Arguments.bytes(from), Arguments.bytes(to)) > 0) {
                throw new IllegalArgumentException(
                        "--from is the lower bound with --reverse too; swap --from and --to");
            }
            if (receipt.isWanted()) {
                printWithReceipt(client);
                return Exit.DONE;
            }
            Optional<View> view = view(client);
            Optional<Range> rest = Optional.of(range());
            for (long wanted = limit; wanted > 0 && rest.isPresent(); ) {
                Scan page = whenFinal(client, scan(client, view, rest.get(), (int) Math.min(wanted, PAGE_ENTRIES)));
                print(page.entries());
                wanted -= page.entries().size();
                rest = page.rest();
            }
            return Exit.DONE;
        }

        private Result<Scan> scan(Tallystick client, Optional<View> view, Range range, int entries) {
            return view.map(past -> reverse ? past.reverseScan(range, entries) : past.scan(range, entries))
                    .orElseGet(() -> reverse ? client.reverseScan(range, entries) : client.scan(range, entries));
        }

        private void printWithReceipt(Tallystick client) throws IOException {
            if (snapshot) {
                throw new IllegalArgumentException(
                        "a receipt cannot show that a snapshot was one instant; keep the prefix, and use --as-of");
            }
            if (limit != Long.MAX_VALUE) {
                throw new IllegalArgumentException(
                        "a receipt shows a whole range; narrow it with --prefix, --from and --to, not with --limit");
            }
            Receipts.Listing listing = asOf == null
                    ? client.receipts().scan(range())
                    : client.receipts().scanAsOf(range(), asOf);
            receipt.save(listing.receipt(), this::tell);
            var entries = new ArrayList<>(listing.entries());
            if (reverse) {
                Collections.reverse(entries);
            }
            print(entries);
        }

        private void print(List<Entry> entries) throws IOException {
            if (json) {
                printJson(entries);
            } else {
                for (Entry entry : entries) {
                    println(Text.escape(entry.key()) + "\t" + Text.escape(entry.value()));
                }
            }
            terminal().out().flush();
        }

        private void printJson(List<Entry> entries) throws IOException {
            try (JsonGenerator out = terminal().json()) {
                for (Entry entry : entries) {
                    out.writeStartObject();
                    Text.writeField(out, "key", entry.key());
                    Text.writeField(out, "value", entry.value());
                    out.writeStringField("version", entry.version().toString());
                    out.writeEndObject();
                    out.writeRaw('\n');
                }
            }
        }
    }
}
