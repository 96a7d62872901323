package io.tallystick.cli.owner;

import io.tallystick.cli.common.Arguments;
import io.tallystick.client.Tallystick;
import io.tallystick.sql.engine.Database;
import io.tallystick.sql.engine.Settings;
import io.tallystick.sql.storage.KeyLayout;
import io.tallystick.sql.storage.VerifiedStorage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** How a command names a kept prefix. */
final class KeptPrefix {
    @Parameters(paramLabel = "PREFIX", arity = "0..1", description = "The keys that start with this; '' for all.")
    @Nullable
    String prefix;

    @Option(
            names = "--database",
            paramLabel = "D",
            description = "In place of a prefix: this SQL database. With --table, the default is main.")
    @Nullable
    String database;

    @Option(names = "--table", paramLabel = "T", description = "In place of a prefix: the rows of this SQL table.")
    @Nullable
    String table;

    boolean isWholeDatabase() {
        return database != null && table == null;
    }

    /** A table's prefix is looked up in its database, with a client of its own. */
    byte[] resolve(Supplier<Tallystick.Builder> client) {
        if ((prefix == null) == (database == null && table == null)) {
            throw new IllegalArgumentException("give either a prefix, which may be '', or --database or --table");
        }
        if (prefix != null) {
            return Arguments.bytes(prefix);
        }
        String name = database == null ? Settings.DEFAULT_DATABASE : database;
        var layout = new KeyLayout(name);
        if (table == null) {
            return layout.prefix();
        }
        try (var opened = new Database(
                VerifiedStorage.open(client.get()), new Settings(name, Settings.defaultMemoryBytes(), false))) {
            opened.refresh();
            return layout.data(opened.catalog().table(table).id());
        }
    }
}
