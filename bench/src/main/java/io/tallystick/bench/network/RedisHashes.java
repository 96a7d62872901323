package io.tallystick.bench.network;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.Vector;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;
import site.ycsb.ByteArrayByteIterator;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.Status;

/** YCSB's records as Redis hashes. It keeps no index for scans, which would only slow it here. */
@SuppressWarnings({"JdkObsolete", "NonApiType"}) // YCSB's interface has Vector and HashMap in it.
public final class RedisHashes extends DB {
    private @Nullable Jedis jedis;

    @Override
    public void init() {
        jedis = RedisLine.connect(Integer.parseInt(getProperties().getProperty("redis.port")));
    }

    @Override
    public void cleanup() {
        requireNonNull(jedis).close();
    }

    @Override
    public Status read(String table, String key, @Nullable Set<String> fields, Map<String, ByteIterator> result) {
        requireNonNull(jedis)
                .hgetAll(key.getBytes(UTF_8))
                .forEach((name, value) -> result.put(new String(name, UTF_8), new ByteArrayByteIterator(value)));
        return result.isEmpty() ? Status.NOT_FOUND : Status.OK;
    }

    @Override
    public Status update(String table, String key, Map<String, ByteIterator> values) {
        var fields = new IdentityHashMap<byte[], byte[]>();
        values.forEach((name, value) -> fields.put(name.getBytes(UTF_8), value.toArray()));
        requireNonNull(jedis).hset(key.getBytes(UTF_8), fields);
        return Status.OK;
    }

    @Override
    public Status insert(String table, String key, Map<String, ByteIterator> values) {
        return update(table, key, values);
    }

    @Override
    public Status scan(
            String table,
            String startKey,
            int count,
            @Nullable Set<String> fields,
            Vector<HashMap<String, ByteIterator>> result) {
        return Status.NOT_IMPLEMENTED;
    }

    @Override
    public Status delete(String table, String key) {
        return Status.NOT_IMPLEMENTED;
    }
}
