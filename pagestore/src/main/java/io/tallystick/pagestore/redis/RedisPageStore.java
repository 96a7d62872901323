package io.tallystick.pagestore.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.crypto.Keys;
import io.tallystick.shard.ShardUnavailableException;
import io.tallystick.shard.store.ExternalPageStore;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.params.ScanParams;
import redis.clients.jedis.resps.ScanResult;

/**
 * Pages in the user's own Redis or Valkey. Nothing durable depends on it: each start fills it from the shard's
 * checkpoint and log, under a new key prefix.
 *
 * <p>Redis may forget its last writes, which must not be reported as tampering. So each batch sets a serial number in
 * the same transaction, and each read or write checks that the number has not gone back.
 */
public final class RedisPageStore implements ExternalPageStore {
    private static final int KEYS_PER_SCAN = 1000;

    /** A connection, which one thread uses at a time. */
    private final class RedisConnection {
        private @Nullable Jedis redis;

        /** {@code opening} must be safe to repeat. It is tried again once, in case Redis has only closed an idle connection. */
        synchronized <T> T call(Function<Jedis, T> opening, BiConsumer<Jedis, T> rest) {
            try {
                T result;
                boolean fresh = redis == null;
                try {
                    result = opening.apply(connected());
                } catch (JedisConnectionException e) {
                    if (fresh) {
                        throw e;
                    }
                    close();
                    result = opening.apply(connected());
                }
                rest.accept(connected(), result);
                return result;
            } catch (JedisException | IOException e) {
                close();
                throw outage("failed (" + e.getMessage() + "); check that it runs, and its URL");
            }
        }

        private Jedis connected() throws IOException {
            if (redis == null) {
                redis = url.connect();
            }
            return redis;
        }

        synchronized void close() {
            try (Jedis closing = redis) {
                redis = null;
            } catch (JedisException brokenAlready) {
                // A broken connection is closed even though closing it throws.
            }
        }
    }

    private final RedisUrl url;
    private final String shardPrefix;
    private final String prefix;
    private final byte[] serialKey;
    private final RedisConnection reading = new RedisConnection();
    private final RedisConnection writing = new RedisConnection();
    private volatile long serial;

    /** {@code owner} tells this node's copy of the shard from any other in the same Redis. */
    public RedisPageStore(RedisUrl url, String owner) {
        this.url = url;
        this.shardPrefix = url.prefix() + ":" + owner + ":";
        this.prefix = shardPrefix + Bytes.hex(Keys.random(new SecureRandom(), Integer.BYTES)) + ":";
        this.serialKey = (prefix + "serial").getBytes(US_ASCII);
    }

    @Override
    public void open() {
        writing.call(this::removeEarlierStarts, (redis, none) -> redis.set(serialKey, digits(serial)));
    }

    private boolean removeEarlierStarts(Jedis redis) {
        ScanParams pattern = new ScanParams().match(shardPrefix + "*").count(KEYS_PER_SCAN);
        String cursor = ScanParams.SCAN_POINTER_START;
        do {
            ScanResult<String> found = redis.scan(cursor, pattern);
            if (!found.getResult().isEmpty()) {
                redis.unlink(found.getResult().toArray(String[]::new));
            }
            cursor = found.getCursor();
        } while (!cursor.equals(ScanParams.SCAN_POINTER_START));
        return true;
    }

    /** One command fetches a whole batch. */
    @Override
    public int parallelReads() {
        return 1;
    }

    @Override
    public byte[][] read(long[] ids) {
        byte[][] keys = Stream.concat(Arrays.stream(ids).mapToObj(this::key), Stream.of(serialKey))
                .toArray(byte[][]::new);
        long written = serial;
        List<byte[]> values = reading.call(
                redis -> redis.mget(keys), (redis, found) -> requireSerial(found.get(ids.length), written));
        return values.stream()
                .limit(ids.length)
                .map(value -> Objects.requireNonNullElse(value, NOTHING))
                .toArray(byte[][]::new);
    }

    @Override
    public void write(Map<Long, byte[]> changes) {
        long written = serial;
        writing.call(
                redis -> {
                    redis.watch(serialKey);
                    return Objects.requireNonNullElse(redis.get(serialKey), NOTHING);
                },
                (redis, found) -> {
                    requireSerial(found, written);
                    try (var batch = redis.multi()) {
                        changes.forEach((id, contents) -> {
                            if (contents.length == 0) {
                                batch.unlink(key(id));
                            } else {
                                batch.set(key(id), contents);
                            }
                        });
                        batch.set(serialKey, digits(written + 1));
                        List<Object> replies = batch.exec();
                        if (replies == null || replies.stream().anyMatch(Exception.class::isInstance)) {
                            throw outage("refused a write");
                        }
                    }
                });
        serial = written + 1;
    }

    private void requireSerial(byte @Nullable [] stored, long written) {
        String digits = stored == null ? "" : new String(stored, US_ASCII);
        if (!digits.matches("[0-9]{1,18}") || Long.parseLong(digits) < written) {
            throw outage("has forgotten writes, and will be filled again from the log");
        }
    }

    /** Redis evicts and expires keys by itself. */
    @Override
    public void lost() {
        throw outage("has lost a page, and will be filled again from the log; its maxmemory-policy must be noeviction");
    }

    private ShardUnavailableException outage(String problem) {
        return ShardUnavailableException.outage("the Redis at " + url + " " + problem);
    }

    private byte[] key(long id) {
        String kind = ExternalPageStore.isNode(id) ? "node:" : "page:";
        return (prefix + kind + (int) id).getBytes(US_ASCII);
    }

    private static byte[] digits(long number) {
        return Long.toString(number).getBytes(US_ASCII);
    }

    @Override
    public void close() {
        reading.close();
        writing.close();
    }
}
