package io.tallystick.redis.data;

import static java.util.Objects.requireNonNull;

import io.tallystick.client.Version;
import io.tallystick.redis.wire.ErrorReply;
import io.tallystick.redis.wire.Reply;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One of Redis's numbered databases at one instant. A command may be run many times, so it must have no effect outside
 * this class.
 */
public final class Database {
    private final Records records;
    private final long now;
    private final int index;
    private final RecordKeys.Space keys;

    Database(Records records, long now, int index) {
        this.records = records;
        this.now = now;
        this.index = index;
        this.keys = RecordKeys.keys(index);
    }

    /** Another database at the same instant. */
    public Database select(int other) {
        return other == index ? this : new Database(records, now, other);
    }

    public int index() {
        return index;
    }

    Records records() {
        return records;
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

    /** Runs a script or a command, and takes back all that it wrote if it throws an error. */
    public Reply allOrNothing(Supplier<Reply> work) {
        Runnable undo = records.savepoint();
        try {
            Reply reply = work.get();
            records.copied(reply.size());
            return reply;
        } catch (ErrorReply e) {
            undo.run();
            throw e;
        }
    }

    /** Runs one of a script's commands. A missing record interrupts the whole script, which has its own limit on memory. */
    public Reply runForScript(Function<Database, Reply> command) {
        return records.releasingReads(() -> command.apply(this));
    }

    /** Counts bytes that a command is about to copy, and stops the command if the batch has no room for them. */
    public void willCopy(long bytes) {
        records.copied(bytes);
    }

    /** Does an action for each item in turn. The records that they all turn out to lack are loaded at once. */
    public static <T> void together(Collection<T> items, Consumer<T> action) {
        Records.NotLoadedException interruption = null;
        for (T item : items) {
            try {
                action.accept(item);
            } catch (Records.NotLoadedException e) {
                interruption = e;
            } catch (ErrorReply e) {
                // The error may come of an action that was skipped.
                throw interruption == null ? e : interruption;
            }
        }
        if (interruption != null) {
            throw interruption;
        }
    }

    public long now() {
        return now;
    }

    /** Gives the same numbers when the command runs again after a load, so that it asks for the same records. */
    public SplittableRandom random() {
        return records.random();
    }

    /** Declares that the command will read these keys, so that one request loads them all. */
    public void need(Collection<String> names) {
        records.need(names.stream().map(keys::key).toList());
    }

    public @Nullable Value get(String key) {
        return records.get(keys.key(key)).map(stored -> Value.live(stored, now)).orElse(null);
    }

    /** About {@code count} of the database's keys. The command conflicts with any write to a key among them, or between them. */
    public ScanPage scan(long cursor, int count) {
        return records.pageOfKeys(keys, cursor, count);
    }

    public byte @Nullable [] string(String key) {
        return Value.stringOf(get(key));
    }

    public Hash hash(String key) {
        return new Hash(this, key, get(key));
    }

    public ItemList list(String key) {
        return new ItemList(this, key, get(key));
    }

    public PlainSet set(String key) {
        return new PlainSet(this, key, get(key));
    }

    public ScoredSet sortedSet(String key) {
        return new ScoredSet(this, key, get(key));
    }

    public EntryStream stream(String key) {
        return new EntryStream(this, key, get(key));
    }

    /** A set of either kind. */
    public Members members(String key) {
        Value value = get(key);
        return value != null && value.kind() == Value.Kind.SET
                ? new PlainSet(this, key, value)
                : new ScoredSet(this, key, value);
    }

    private Container container(String key, Value.Kind kind) {
        return switch (kind) {
            case STRING -> throw ErrorReply.wrongType();
            case SMALL_HASH, LARGE_HASH -> hash(key);
            case LIST -> list(key);
            case SET -> set(key);
            case STREAM -> stream(key);
            case SORTED_SET -> sortedSet(key);
        };
    }

    /** Whether a key's record has exactly this version, or the key is absent if the version is empty. */
    boolean isAt(String record, Optional<Version> version) {
        return !records.isWritten(record)
                && Watches.versionOf(records.entry(record), now).equals(version);
    }

    public void put(String key, Value value) {
        noteExpiry(key, value.expiresAt());
        records.put(keys.key(key), value.encode());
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
        records.delete(keys.key(key));
        return true;
    }

    /** Gives a key's value, with its parts, to another key. */
    public void move(String from, Value value, Database target, String to) {
        delete(from);
        OwnerNote.of(index, from, value).ifPresent(note -> records.delete(note.recordKey()));
        target.put(to, value);
        target.noteOwner(to, value);
    }

    /** Gives another key a copy of a key's value and of its parts. */
    public void copy(String from, Value value, Database target, String to) {
        if (Container.idOf(value) == null) {
            target.put(to, value);
            return;
        }
        target.delete(to);
        Container copy = target.container(to, value.kind());
        copy.copy(container(from, value.kind()));
        copy.save();
        target.put(to, requireNonNull(target.get(to)).expiringAt(value.expiresAt()));
    }

    void noteOwner(String key, Value value) {
        OwnerNote.of(index, key, value).ifPresent(note -> records.put(note.recordKey(), note.encode()));
    }

    /** Updates the key's expiry note for the sweeper. An old note may remain if the key is overwritten unread. */
    private void noteExpiry(String key, long time) {
        String record = keys.key(key);
        Optional<byte[]> stored = records.isKnown(record) ? records.peek(record) : Optional.empty();
        long noted = stored.isPresent() ? Value.decode(stored.get()).expiresAt() : Value.NEVER;
        if (time == noted) {
            return;
        }
        String note = RecordKeys.expiries(index).key(key);
        if (time == Value.NEVER) {
            records.delete(note);
        } else {
            records.put(note, ByteBuffer.allocate(Long.BYTES).putLong(time).array());
        }
    }
}
