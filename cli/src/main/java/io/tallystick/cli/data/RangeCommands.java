package io.tallystick.cli.data;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tallystick.cli.common.Arguments;
import io.tallystick.cli.common.ClientCommand;
import io.tallystick.cli.common.Exit;
import io.tallystick.cli.common.Text;
import io.tallystick.client.Entry;
import io.tallystick.client.Range;
import io.tallystick.client.Scan;
import io.tallystick.client.Tallystick;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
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

        final Range range() {
            Range range = Range.prefix(Arguments.bytes(prefix)).from(Arguments.bytes(from));
            return to == null ? range : range.to(Arguments.bytes(to));
        }
    }

    @Command(name = "count", description = "Print the number of keys, proved complete.")
    public static final class Count extends OnRange {
        @Override
        protected int run(Tallystick client) throws IOException {
            println(whenFinal(client, client.count(range())).toString());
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

        @Override
        protected int run(Tallystick client) throws IOException {
            if (limit < 0) {
                throw new IllegalArgumentException("--limit cannot be negative");
            }
            if (reverse && to != null && Arrays.compareUnsigned(Arguments.bytes(from), Arguments.bytes(to)) > 0) {
                throw new IllegalArgumentException(
                        "--from is the lower bound with --reverse too; swap --from and --to");
            }
            Optional<Range> rest = Optional.of(range());
            for (long wanted = limit; wanted > 0 && rest.isPresent(); ) {
                int entries = (int) Math.min(wanted, PAGE_ENTRIES);
                Scan page = whenFinal(
                        client, reverse ? client.reverseScan(rest.get(), entries) : client.scan(rest.get(), entries));
                if (json) {
                    printJson(page);
                } else {
                    for (Entry entry : page.entries()) {
                        println(Text.escape(entry.key()) + "\t" + Text.escape(entry.value()));
                    }
                }
                terminal().out().flush();
                wanted -= page.entries().size();
                rest = page.rest();
            }
            return Exit.DONE;
        }

        private void printJson(Scan page) throws IOException {
            try (JsonGenerator out = terminal().json()) {
                for (Entry entry : page.entries()) {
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
