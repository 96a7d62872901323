package io.tallystick.tests.simulator;

import io.tallystick.client.Entry;
import io.tallystick.client.Version;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What a result says about the store, or what a write takes for granted. In any one state it is true or false. */
interface Claim {
    record Row(String value, Version version) {
        static Row of(Entry entry) {
            return new Row(entry.text(), entry.version());
        }
    }

    boolean holdsIn(SortedMap<String, Row> store);

    /** The span has these rows and no others. */
    record Contents(Span span, SortedMap<String, Row> rows) implements Claim {
        static Contents of(String key, Row row) {
            return new Contents(Span.of(key), new TreeMap<>(Map.of(key, row)));
        }

        static Contents of(String key, Optional<Entry> entry) {
            return of(Span.of(key), entry.stream().toList());
        }

        static Contents of(Span span, List<Entry> entries) {
            var rows = new TreeMap<String, Row>();
            entries.forEach(entry -> rows.put(Span.text(entry.key()), Row.of(entry)));
            return new Contents(span, rows);
        }

        @Override
        public boolean holdsIn(SortedMap<String, Row> store) {
            return store.subMap(span.from(), span.to()).equals(rows);
        }
    }

    record Value(String key, String value) implements Claim {
        @Override
        public boolean holdsIn(SortedMap<String, Row> store) {
            return store.containsKey(key) && store.get(key).value().equals(value);
        }
    }

    record Count(Span span, long keys) implements Claim {
        @Override
        public boolean holdsIn(SortedMap<String, Row> store) {
            return store.subMap(span.from(), span.to()).size() == keys;
        }
    }

    record FirstToFail(List<Claim> compares, int index) implements Claim {
        @Override
        public boolean holdsIn(SortedMap<String, Row> store) {
            Stream<Claim> held = compares.stream().takeWhile(compare -> compare.holdsIn(store));
            return held.count() == index;
        }
    }
}
