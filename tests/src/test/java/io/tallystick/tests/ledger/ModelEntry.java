package io.tallystick.tests.ledger;

import io.tallystick.client.Change;
import io.tallystick.client.Entry;
import io.tallystick.client.Scan;
import io.tallystick.client.Version;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** What a write left in a key. The value is null if the write deleted the key. */
public record ModelEntry(String key, String value, Version version) {
    public static ModelEntry of(Entry entry) {
        return new ModelEntry(ModelRange.text(entry.key()), ModelRange.text(entry.value()), entry.version());
    }

    /** Null if the key is absent. */
    public static ModelEntry of(Optional<Entry> entry) {
        return entry.map(ModelEntry::of).orElse(null);
    }

    public static ModelEntry of(Change change) {
        String value =
                change.entry().map(entry -> ModelRange.text(entry.value())).orElse(null);
        return new ModelEntry(ModelRange.text(change.key()), value, change.version());
    }

    public static NavigableMap<String, ModelEntry> byKey(Scan scan) {
        var entries = new TreeMap<String, ModelEntry>();
        scan.entries().stream().map(ModelEntry::of).forEach(entry -> entries.put(entry.key, entry));
        return entries;
    }

    /** What a get would find after this write, or null. */
    public ModelEntry found() {
        return value == null ? null : this;
    }

    @Override
    public String toString() {
        return ModelRange.show(key) + (value == null ? " deleted" : "=" + ModelRange.show(value)) + " in " + version;
    }
}
