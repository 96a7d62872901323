package io.tallystick.sql.storage;

import io.tallystick.client.DataKeyException;
import io.tallystick.client.DeniedException;
import io.tallystick.client.Entry;
import io.tallystick.client.IntegrityViolationException;
import io.tallystick.client.LimitExceededException;
import io.tallystick.client.Mode;
import io.tallystick.client.NoHistoryException;
import io.tallystick.client.Outcome;
import io.tallystick.client.Period;
import io.tallystick.client.Range;
import io.tallystick.client.Result;
import io.tallystick.client.Scan;
import io.tallystick.client.Snapshot;
import io.tallystick.client.SnapshotEndedException;
import io.tallystick.client.Tallystick;
import io.tallystick.client.TallystickException;
import io.tallystick.client.Transaction;
import io.tallystick.client.UnavailableException;
import io.tallystick.client.Version;
import io.tallystick.protocol.request.Item;
import io.tallystick.sql.value.SqlFailure;
import io.tallystick.sql.value.SqlState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Storage over an online client. Each read is final before it is used, so no write depends on a forged value. */
public final class VerifiedStorage implements Storage {
    private static final long POLL_MILLIS = 10;

    private final Tallystick client;
    private WaitPolicy waitPolicy = WaitPolicy.NO_LIMIT;

    private VerifiedStorage(Tallystick client) {
        this.client = client;
    }

    public static VerifiedStorage open(Tallystick.Builder builder) {
        try {
            Tallystick client = builder.mode(Mode.ONLINE).open();
            if (client.hidesKeys()) {
                client.close();
                throw SqlState.DATA_KEY.failure(
                        "the data key hides keys, and SQL needs their order; use a client.conf whose data key was made without --hide-keys");
            }
            return new VerifiedStorage(client);
        } catch (IOException e) {
            throw new SqlFailure(SqlState.CANNOT_CONNECT, "cannot read the client's configuration: " + e, e);
        } catch (TallystickException e) {
            throw translate(e, false);
        }
    }

    @Override
    public void setWaitPolicy(WaitPolicy policy) {
        waitPolicy = policy;
    }

    @Override
    public Batch batch() {
        var transaction = new Transaction();
        var keys = new ArrayList<byte[]>();
        return new Batch() {
            private boolean writes;

            @Override
            public void ifUnchanged(Item item) {
                if (item.version() instanceof Version version) {
                    transaction.ifVersion(item.key(), version);
                } else {
                    transaction.ifAbsent(item.key());
                }
            }

            @Override
            public void ifUnchanged(Chunk chunk) {
                transaction.ifUnchanged((Scan) chunk.proof());
            }

            @Override
            public void get(byte[] key) {
                transaction.get(key);
                keys.add(key);
            }

            @Override
            public void put(byte[] key, byte @Nullable [] value) {
                writes = true;
                if (value == null) {
                    transaction.delete(key);
                } else {
                    transaction.put(key, value);
                }
            }

            @Override
            public Optional<Done> run() {
                waitPolicy.check(0);
                Outcome outcome;
                try {
                    outcome = awaitHere(() -> client.commitAsync(transaction), writes);
                } catch (TallystickException e) {
                    throw translate(e, writes);
                } catch (SqlFailure e) {
                    throw AppendOnly.explained(e, VerifiedStorage.this);
                }
                var reads = new ArrayList<Item>(keys.size());
                for (Optional<Entry> read : outcome.reads()) {
                    reads.add(read.isPresent() ? item(read.get()) : new Item(keys.get(reads.size()), null, null));
                }
                return outcome.succeeded()
                        ? Optional.of(new Done(reads, outcome.version().orElse(null)))
                        : Optional.empty();
            }
        };
    }

    @Override
    public Supplier<Chunk> scan(KeyRange range, int limit) {
        waitPolicy.check(0);
        CompletableFuture<Result<Scan>> call = startScan(range, limit);
        return () -> chunk(await(call, false));
    }

    @Override
    public Chunk read(KeyRange range, int limit) {
        waitPolicy.check(0);
        return chunk(awaitHere(() -> startScan(range, limit), false));
    }

    private CompletableFuture<Result<Scan>> startScan(KeyRange range, int limit) {
        return range.descending()
                ? client.reverseScanAsync(keysOf(range), limit)
                : client.scanAsync(keysOf(range), limit);
    }

    static Range keysOf(KeyRange range) {
        return Range.all().from(range.from()).to(range.to());
    }

    /** With a time, it gives the store as it was then. */
    public static Storage open(Tallystick.Builder builder, Optional<Instant> asOf) {
        VerifiedStorage store = open(builder);
        try {
            return asOf.isEmpty() ? store : FrozenStorage.asOf(store, asOf.get());
        } catch (IllegalArgumentException e) {
            store.close();
            throw e;
        }
    }

    @Override
    public Optional<Storage> snapshot(byte[] prefix) {
        waitPolicy.check(0);
        CompletableFuture<Snapshot> opening = client.snapshotAsync(Range.prefix(prefix));
        try {
            Snapshot opened = awaitValue(opening, false);
            return Optional.of(FrozenStorage.of(this, opened));
        } catch (SqlFailure e) {
            var unused = opening.thenAccept(Snapshot::close);
            // Too many are open, the disk is full, or the client may read only some tables.
            if (e.state() == SqlState.LIMIT || e.state() == SqlState.DENIED) {
                return Optional.empty();
            }
            throw e;
        }
    }

    Tallystick client() {
        return client;
    }

    /** The time of the last write to the shard of a kept key. Every later write is dated after it. */
    Instant clockAt(byte[] key) {
        checkWaitPolicy();
        return await(client.ledger().reverseHistoryAsync(key, Period.all(), 1), false)
                .end();
    }

    Optional<Instant> clockIfKept(byte[] key) {
        try {
            return Optional.of(clockAt(key));
        } catch (SqlFailure e) {
            if (e.state() != SqlState.NO_HISTORY) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** Throws if the statement is to stop. */
    void checkWaitPolicy() {
        waitPolicy.check(0);
    }

    static Chunk chunk(Scan scan) {
        return new Chunk(
                scan.entries().stream().map(VerifiedStorage::item).toList(),
                scan.rest().isPresent(),
                scan);
    }

    private <T> T awaitHere(Supplier<CompletableFuture<Result<T>>> call, boolean writes) {
        return await(client.runHere(call, Duration.ofMillis(POLL_MILLIS)), writes);
    }

    <T> T await(CompletableFuture<Result<T>> call, boolean writes) {
        return awaitValue(call, writes).value();
    }

    <T> T awaitValue(CompletableFuture<T> call, boolean writes) {
        long start = System.nanoTime();
        while (true) {
            try {
                return call.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException stillWaiting) {
                try {
                    waitPolicy.check(System.nanoTime() - start);
                } catch (SqlFailure reason) {
                    throw givenUp(reason, writes);
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw givenUp(SqlState.UNAVAILABLE.failure("the thread was interrupted while it waited"), writes);
            } catch (ExecutionException e) {
                throw e.getCause() instanceof TallystickException failure
                        ? translate(failure, writes)
                        : new IllegalStateException(e.getCause());
            }
        }
    }

    /** A request cannot be withdrawn, so a write that is abandoned for any reason has an unknown outcome. */
    private static SqlFailure givenUp(SqlFailure reason, boolean writes) {
        String doubt = ", and its commit may have been made or may yet be; read to find out";
        return writes ? SqlState.OUTCOME_UNKNOWN.failure(reason.getMessage() + doubt, reason) : reason;
    }

    static Item item(Entry entry) {
        return new Item(entry.key(), entry.value(), entry.version());
    }

    private static SqlFailure translate(TallystickException failure, boolean writes) {
        SqlState state = SqlState.UNAVAILABLE;
        if (failure instanceof IntegrityViolationException) {
            state = SqlState.INTEGRITY;
        } else if (failure instanceof DeniedException) {
            state = SqlState.DENIED;
        } else if (failure instanceof DataKeyException) {
            state = SqlState.DATA_KEY;
        } else if (failure instanceof LimitExceededException) {
            state = SqlState.LIMIT;
        } else if (failure instanceof NoHistoryException) {
            state = SqlState.NO_HISTORY;
        } else if (failure instanceof SnapshotEndedException) {
            state = SqlState.CONFLICT;
        } else if (writes && !(failure instanceof UnavailableException)) {
            state = SqlState.OUTCOME_UNKNOWN;
        }
        return new SqlFailure(state, String.valueOf(failure.getMessage()), failure);
    }

    @Override
    public void abort() {
        release(() -> client.close(Duration.ZERO));
    }

    @Override
    public void close() {
        release(client::close);
    }

    private static void release(Runnable closing) {
        try {
            closing.run();
        } catch (TallystickException | UncheckedIOException alreadyReported) {
            // Every result that was used was final, and each call that failed has said so.
        }
    }
}
