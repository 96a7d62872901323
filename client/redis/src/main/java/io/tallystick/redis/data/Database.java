package io.tallystick.redis.data;

import io.tallystick.client.Version;
import io.tallystick.redis.wire.ErrorReply;
import io.tallystick.redis.wire.Reply;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Redis's keys at one instant. A command may be run many times, so it must have no effect outside this class. */
public final class Database {
    private final Records records;
    private final long now;
    private final Set<String> changed = new HashSet<>();

    Database(Records records, long now) {
        this.records = records;
        this.now = now;
    }

    /** Runs a command. If a record was missing, the reply is a placeholder and the batch runs again after a load. */
    public Reply run(Function<Database, Reply> command) {
        try {
            return command.apply(this);
        } catch (ErrorReply e) {
            return e.reply();
        } catch (Records.NotLoadedException e) {
            return Reply.NIL;
        }
    }

    public long now() {
        return now;
    }

    /** Declares that the command will read these keys, so that one request loads them all. */
    public void need(Collection<String> keys) {
        records.need(keys.stream().map(RecordKeys.KEYS::key).toList());
    }

    public @Nullable Value get(String key) {
        return records.get(RecordKeys.KEYS.key(key))
                .map(stored -> Value.live(stored, now))
                .orElse(null);
    }

    public byte @Nullable [] string(String key) {
        return Value.stringOf(get(key));
    }

    /** An absent key is an empty hash. */
    public Hash hash(String key) {
        return new Hash(this, records, key, get(key));
    }

    /** Whether the key has exactly this version, or is absent if the version is empty. */
    boolean isAt(String key, Optional<Version> version) {
        String record = RecordKeys.KEYS.key(key);
        return !records.isWritten(record)
                && Watches.versionOf(records.entry(record), now).equals(version);
    }

    public void put(String key, Value value) {
        noteExpiry(key, value.expiresAt());
        records.put(RecordKeys.KEYS.key(key), value.encode());
        changed.add(key);
    }

    /** Sets the string that a key holds, and keeps its expiry. */
    public void update(String key, byte[] string) {
        Value old = get(key);
        put(key, Value.string(string, old == null ? Value.NEVER : old.expiresAt()));
    }

    /** Returns whether the key existed. */
    public boolean delete(String key) {
        if (get(key) == null) {
            return false;
        }
        noteExpiry(key, Value.NEVER);
        records.delete(RecordKeys.KEYS.key(key));
        changed.add(key);
        return true;
    }

    public void move(String from, String to, Value value) {
        delete(from);
        put(to, value);
        if (value.kind() == Value.Kind.LARGE_HASH) {
            records.put(RecordKeys.OWNERS + Hash.id(value), RecordKeys.bytes(to));
        }
    }

    /** Updates the key's expiry note for the sweeper. An old note may remain if the key is overwritten unread. */
    private void noteExpiry(String key, long time) {
        String record = RecordKeys.KEYS.key(key);
        Optional<byte[]> stored = records.isKnown(record) ? records.get(record) : Optional.empty();
        long noted = stored.isPresent() ? Value.decode(stored.get()).expiresAt() : Value.NEVER;
        if (time == noted) {
            return;
        }
        if (time == Value.NEVER) {
            records.delete(RecordKeys.EXPIRIES.key(key));
        } else {
            byte[] note = ByteBuffer.allocate(Long.BYTES).putLong(time).array();
            records.put(RecordKeys.EXPIRIES.key(key), note);
        }
    }

    Set<String> changed() {
        return changed;
    }
}
