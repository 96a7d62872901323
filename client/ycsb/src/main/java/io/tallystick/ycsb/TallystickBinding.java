package io.tallystick.ycsb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tallystick.client.DataKeyException;
import io.tallystick.client.Entry;
import io.tallystick.client.Fields;
import io.tallystick.client.Range;
import io.tallystick.client.Scan;
import io.tallystick.client.Tallystick;
import io.tallystick.client.TallystickException;
import io.tallystick.client.Transaction;
import io.tallystick.client.UnavailableException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.Vector;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import site.ycsb.ByteArrayByteIterator;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.DBException;
import site.ycsb.Status;

/** Stores each YCSB record as one value, under the key {@code table:key}. */
@SuppressWarnings({"JdkObsolete", "NonApiType"}) // YCSB's interface has Vector and HashMap in it.
public final class TallystickBinding extends DB {
    private @Nullable Tallystick client;
    private boolean encrypted;

    @Override
    public void init() throws DBException {
        client = SharedClient.acquire(getProperties());
    }

    @Override
    public void cleanup() throws DBException {
        SharedClient.release();
    }

    @Override
    public Status read(String table, String key, @Nullable Set<String> fields, Map<String, ByteIterator> result) {
        return attempt(store -> {
            Optional<Entry> entry = store.get(key(table, key)).value();
            entry.ifPresent(found -> copy(found, fields, result));
            return entry.isPresent() ? Status.OK : Status.NOT_FOUND;
        });
    }

    @Override
    public Status scan(
            String table,
            String startKey,
            int count,
            @Nullable Set<String> fields,
            Vector<HashMap<String, ByteIterator>> result) {
        return attempt(store -> {
            Optional<Range> rest = Optional.of(Range.prefix(key(table, "")).from(key(table, startKey)));
            for (int wanted = count; wanted > 0 && rest.isPresent(); ) {
                Scan scan = store.scan(rest.get(), wanted).value();
                for (Entry entry : scan.entries()) {
                    result.add(new HashMap<>());
                    copy(entry, fields, result.lastElement());
                }
                wanted -= scan.entries().size();
                rest = scan.rest();
            }
            return Status.OK;
        });
    }

    @Override
    public Status update(String table, String key, Map<String, ByteIterator> values) {
        Map<String, byte[]> changes = drain(values);
        byte[] name = key(table, key);
        return attempt(store -> setOnlyField(store, name, changes) ? Status.OK : merge(store, name, changes));
    }

    /** Returns whether the update was one that the shard could make by itself, in one round trip. */
    private boolean setOnlyField(Tallystick store, byte[] key, Map<String, byte[]> changes) {
        if (encrypted || changes.size() != 1) {
            return false;
        }
        Map.Entry<String, byte[]> field = changes.entrySet().iterator().next();
        try {
            return store.setField(key, field.getKey(), field.getValue()).value().isPresent();
        } catch (DataKeyException e) {
            encrypted = true;
            return false;
        }
    }

    /**
     * Writes the record back only if it is as it was read, so a concurrent update of another field is kept, and a false
     * provisional read is never written back.
     */
    private static Status merge(Tallystick store, byte[] key, Map<String, byte[]> changes) {
        while (true) {
            Entry current = store.get(key).value().orElse(null);
            if (current == null) {
                return Status.NOT_FOUND;
            }
            Map<String, byte[]> fields = fieldsOf(current);
            fields.putAll(changes);
            var write = new Transaction().ifVersion(key, current.version()).put(key, Fields.encode(fields));
            if (store.commit(write).value().succeeded()) {
                return Status.OK;
            }
        }
    }

    /** Overwrites, as most bindings do, so that a load or workload D can be run twice. */
    @Override
    public Status insert(String table, String key, Map<String, ByteIterator> values) {
        return attempt(store -> {
            store.put(key(table, key), Fields.encode(drain(values)));
            return Status.OK;
        });
    }

    @Override
    public Status delete(String table, String key) {
        return attempt(store -> store.delete(key(table, key)).value() ? Status.OK : Status.NOT_FOUND);
    }

    private Status attempt(Function<Tallystick, Status> operation) {
        try {
            return operation.apply(requireNonNull(client));
        } catch (TallystickException | IllegalArgumentException e) {
            SharedClient.failRun(e);
            return e instanceof UnavailableException ? Status.SERVICE_UNAVAILABLE : Status.ERROR;
        }
    }

    private static byte[] key(String table, String key) {
        return (table + ":" + key).getBytes(UTF_8);
    }

    private static void copy(Entry entry, @Nullable Set<String> fields, Map<String, ByteIterator> result) {
        fieldsOf(entry).forEach((name, value) -> {
            if (fields == null || fields.contains(name)) {
                result.put(name, new ByteArrayByteIterator(value));
            }
        });
    }

    private static Map<String, byte[]> fieldsOf(Entry record) {
        try {
            return Fields.decode(record.value());
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("a value under the table's prefix is not a YCSB record", e);
        }
    }

    private static Map<String, byte[]> drain(Map<String, ByteIterator> values) {
        var fields = new LinkedHashMap<String, byte[]>();
        values.forEach((name, value) -> fields.put(name, value.toArray()));
        return fields;
    }
}
