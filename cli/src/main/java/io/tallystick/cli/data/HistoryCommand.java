package io.tallystick.cli.data;

import io.tallystick.cli.common.Text;
import io.tallystick.client.Change;
import io.tallystick.client.History;
import io.tallystick.client.Ledger;
import io.tallystick.client.Period;
import io.tallystick.client.Receipts;
import io.tallystick.client.Tallystick;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "history",
        description = {
            "Print every write of a kept key, oldest first and proved complete.",
            "A line has time, client, version, put or delete, and the value, with tabs between."
        })
public final class HistoryCommand extends KeyCommands.OnKey {
    private static final int PAGE_CHANGES = 50_000;

    @Option(names = "--from", paramLabel = "TIME", description = "Only writes at or after this time.")
    @Nullable
    Instant from;

    @Option(names = "--to", paramLabel = "TIME", description = "Only writes before this time.")
    @Nullable
    Instant to;

    @Option(names = "--limit", paramLabel = "N", description = "Print at most this many.")
    long limit = Long.MAX_VALUE;

    @Option(names = "--reverse", description = "Print the newest first.")
    boolean reverse;

    @Option(
            names = "--json",
            description = "Print JSON Lines with time, client, version, transaction, and value or deleted.")
    boolean json;

    @Override
    protected int run(Tallystick client) throws IOException {
        if (limit < 1) {
            throw new IllegalArgumentException("--limit must be at least 1");
        }
        if (from != null && to != null && from.isAfter(to)) {
            throw new IllegalArgumentException("--from is the earlier time, with --reverse too; swap --from and --to");
        }
        Period period = from == null ? Period.all() : Period.all().from(from);
        period = to == null ? period : period.to(to);
        return receipt.isWanted() ? printWithReceipt(client, period) : printInPages(client, period);
    }

    private int printInPages(Tallystick client, Period period) throws IOException {
        Ledger ledger = client.ledger();
        Optional<Period> rest = Optional.of(period);
        long printed = 0;
        boolean found = false;
        while (printed < limit && rest.isPresent()) {
            int most = (int) Math.min(limit - printed, PAGE_CHANGES);
            History page = whenFinal(
                    client,
                    reverse ? ledger.reverseHistory(key(), rest.get(), most) : ledger.history(key(), rest.get(), most));
            rest = page.rest();
            found |= print(page, page.changes(), reverse ? rest.isEmpty() : printed == 0);
            printed += page.changes().size();
        }
        return doneIf(found, "no history");
    }

    private int printWithReceipt(Tallystick client, Period period) throws IOException {
        if (limit != Long.MAX_VALUE) {
            throw new IllegalArgumentException(
                    "a receipt shows a whole period; narrow it with --from and --to, not with --limit");
        }
        Receipts.Audit audit = client.receipts().history(key(), period);
        save(audit.receipt());
        var changes = new ArrayList<>(audit.history().changes());
        if (reverse) {
            Collections.reverse(changes);
        }
        return doneIf(print(audit.history(), changes, true), "no history");
    }

    /** Returns whether the key had a value at any time in the page. */
    private boolean print(History page, List<Change> changes, boolean isOldest) throws IOException {
        if (isOldest && from == null && page.initial().isPresent()) {
            String start = Text.time(page.start());
            tell("the key had a value already when its history begins; to see it, use 'tally get --as-of " + start
                    + "'");
        }
        ChangeLines.print(terminal(), changes, false, json);
        return page.initial().isPresent() || !changes.isEmpty();
    }
}
