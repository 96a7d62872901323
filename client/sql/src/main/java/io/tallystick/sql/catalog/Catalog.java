package io.tallystick.sql.catalog;

import io.tallystick.sql.value.SqlState;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** The tables and views of one version of a database's schema. Names are not case-sensitive. */
public record Catalog(SortedMap<String, Table> tables, SortedMap<String, View> views) {
    public static Catalog empty() {
        return new Catalog(new TreeMap<>(String.CASE_INSENSITIVE_ORDER), new TreeMap<>(String.CASE_INSENSITIVE_ORDER));
    }

    public Table table(String name) {
        Table table = tables.get(name);
        if (table == null) {
            throw SqlState.NO_SUCH_TABLE.failure(
                    views.containsKey(name)
                            ? name + " is a view, and this needs a table"
                            : "there is no table " + name + "; SHOW TABLES lists them");
        }
        return table;
    }

    public boolean has(String name) {
        return tables.containsKey(name) || views.containsKey(name);
    }

    /** An index and its table. */
    public record Indexed(Table table, Index index) {}

    public Optional<Indexed> index(String name) {
        return tables.values().stream()
                .flatMap(table -> table.allIndexes().stream().map(index -> new Indexed(table, index)))
                .filter(found -> found.index.name().equalsIgnoreCase(name))
                .findFirst();
    }

    /** The views that use a table or view directly. */
    public List<View> dependents(String name) {
        return views.values().stream()
                .filter(view -> view.uses().stream().anyMatch(name::equalsIgnoreCase))
                .toList();
    }
}
