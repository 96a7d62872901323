package io.tallystick.cli.data;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tallystick.cli.common.Terminal;
import io.tallystick.cli.common.Text;
import io.tallystick.client.Change;
import java.io.IOException;
import java.util.List;

/** Prints changes, one on each line. */
final class ChangeLines {
    private ChangeLines() {}

    static void print(Terminal terminal, List<Change> changes, boolean withKeys, boolean json) throws IOException {
        if (json) {
            printJson(terminal, changes, withKeys);
        } else {
            for (Change change : changes) {
                terminal.println(text(change, withKeys));
            }
        }
        terminal.out().flush();
    }

    /** Time, client, version, {@code put} or {@code delete}, any key, and any value, with tabs between. */
    static String text(Change change, boolean withKey) {
        return Text.time(change.time()) + "\t" + change.client() + "\t" + change.version()
                + (change.entry().isPresent() ? "\tput" : "\tdelete")
                + (withKey ? "\t" + Text.escape(change.key()) : "")
                + change.entry().map(entry -> "\t" + Text.escape(entry.value())).orElse("");
    }

    private static void printJson(Terminal terminal, List<Change> changes, boolean withKeys) throws IOException {
        try (JsonGenerator out = terminal.json()) {
            for (Change change : changes) {
                out.writeStartObject();
                if (withKeys) {
                    Text.writeField(out, "key", change.key());
                }
                out.writeStringField("time", Text.time(change.time()));
                out.writeStringField("client", change.client());
                out.writeStringField("version", change.version().toString());
                out.writeStringField("transaction", change.transaction());
                if (change.entry().isPresent()) {
                    Text.writeField(out, "value", change.entry().get().value());
                } else {
                    out.writeBooleanField("deleted", true);
                }
                out.writeEndObject();
                out.writeRaw('\n');
            }
        }
    }
}
