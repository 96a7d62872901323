package io.tallystick.redis.data;

import io.tallystick.redis.wire.ErrorReply;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A Redis hash. A small hash is stored in its key's body, in insertion order, as {@code length:i32 | bytes} for each
 * name and value. A large hash has a record for each field, and its key's body is {@code fields:i64 | id}. Every change
 * writes the key, so the key's version stands for the whole hash.
 */
public final class Hash {
    private static final int SMALL_FIELDS = 128;
    private static final int SMALL_BYTES = 16 << 10;
    private static final int EVERY_FIELD = 1 << 29;

    private final Database database;
    private final Records records;
    private final String key;
    private final long expiresAt;
    private final Map<String, byte[]> small = new LinkedHashMap<>();

    /** Null while the hash is small. */
    private @Nullable String id;

    private long largeSize;

    Hash(Database database, Records records, String key, @Nullable Value value) {
        this.database = database;
        this.records = records;
        this.key = key;
        this.expiresAt = value == null ? Value.NEVER : value.expiresAt();
        if (value == null) {
            return;
        }
        ByteBuffer body = ByteBuffer.wrap(value.body());
        switch (value.kind()) {
            case STRING -> throw ErrorReply.wrongType();
            case LARGE_HASH -> {
                largeSize = body.getLong();
                id = id(value);
            }
            case SMALL_HASH -> {
                while (body.hasRemaining()) {
                    small.put(RecordKeys.text(sized(body)), sized(body));
                }
            }
        }
    }

    static String id(Value large) {
        return RecordKeys.text(large.body()).substring(Long.BYTES);
    }

    private static byte[] sized(ByteBuffer in) {
        byte[] bytes = new byte[in.getInt()];
        in.get(bytes);
        return bytes;
    }

    public long size() {
        return id == null ? small.size() : largeSize;
    }

    /** Declares that the command will read these fields, so that one request loads them all. */
    public Hash need(List<String> fields) {
        fields.forEach(RecordKeys::requireName);
        if (id != null) {
            records.need(fields.stream().map(RecordKeys.fields(id)::key).toList());
        }
        return this;
    }

    public byte @Nullable [] get(String field) {
        RecordKeys.requireName(field);
        return id == null
                ? small.get(field)
                : records.get(RecordKeys.fields(id).key(field)).orElse(null);
    }

    /** Returns whether the field is new. */
    public boolean put(String field, byte[] value) {
        boolean added = get(field) == null;
        if (id == null) {
            small.put(field, value);
        } else {
            records.put(RecordKeys.fields(id).key(field), value);
            largeSize += added ? 1 : 0;
        }
        return added;
    }

    /** Returns whether the field was there. */
    public boolean remove(String field) {
        if (get(field) == null) {
            return false;
        }
        if (id == null) {
            small.remove(field);
        } else {
            records.delete(RecordKeys.fields(id).key(field));
            largeSize--;
        }
        return true;
    }

    /** Returns a page of fields by name. A small hash is returned whole. */
    public ScanPage scan(long cursor, int count) {
        if (id == null) {
            return new ScanPage(small, 0);
        }
        RecordKeys.Space space = RecordKeys.fields(id);
        ScanPage page = records.page(space, cursor, count);
        var fields = new LinkedHashMap<String, byte[]>();
        page.records().forEach((record, value) -> fields.put(space.name(record), value));
        return new ScanPage(fields, page.next());
    }

    public Map<String, byte[]> all() {
        ScanPage page = scan(0, EVERY_FIELD);
        if (page.next() != 0) {
            throw new ErrorReply("ERR this hash takes more than 32 MiB; read it with HSCAN");
        }
        return page.records();
    }

    /** Writes the hash's key. Call this after changing any field. */
    public void save() {
        long bytes = 0;
        for (Map.Entry<String, byte[]> field : small.entrySet()) {
            bytes += 2L * Integer.BYTES + field.getKey().length() + field.getValue().length;
        }
        if (id == null && (small.size() > SMALL_FIELDS || bytes > SMALL_BYTES)) {
            grow();
        }
        if (size() == 0) {
            database.delete(key);
        } else if (id == null) {
            ByteBuffer body = ByteBuffer.allocate((int) bytes);
            small.forEach((field, value) -> body.putInt(field.length())
                    .put(RecordKeys.bytes(field))
                    .putInt(value.length)
                    .put(value));
            database.put(key, new Value(Value.Kind.SMALL_HASH, expiresAt, body.array()));
        } else {
            ByteBuffer body = ByteBuffer.allocate(Long.BYTES + id.length())
                    .putLong(largeSize)
                    .put(RecordKeys.bytes(id));
            database.put(key, new Value(Value.Kind.LARGE_HASH, expiresAt, body.array()));
        }
    }

    private void grow() {
        id = records.newHashId(key);
        RecordKeys.Space space = RecordKeys.fields(id);
        small.forEach((field, value) -> records.put(space.key(field), value));
        largeSize = small.size();
        small.clear();
        records.put(RecordKeys.OWNERS + id, RecordKeys.bytes(key));
    }
}
