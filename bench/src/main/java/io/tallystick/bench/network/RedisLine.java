package io.tallystick.bench.network;

import static io.tallystick.bench.load.Operations.GET;
import static io.tallystick.bench.load.Operations.word;
import static java.util.Objects.requireNonNull;

import io.tallystick.bench.load.Operations;
import java.util.ArrayList;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;

/** Jedis: a pipeline for a batch, and a plain call for one operation. */
public final class RedisLine implements Line {
    private final Jedis jedis;

    public RedisLine(int port) {
        jedis = connect(port);
    }

    /** Waits long for a reply, since a sync can stall behind a rewrite of the log. */
    static Jedis connect(int port) {
        return new Jedis("127.0.0.1", port, 60_000);
    }

    @Override
    public void run(Operations batch) {
        if (batch.size() > 1) {
            pipeline(batch);
        } else if (batch.kind(0) == GET) {
            requireNonNull(jedis.get(word(batch.key(0))));
        } else {
            jedis.set(word(batch.key(0)), word(batch.value()));
        }
    }

    private void pipeline(Operations batch) {
        var replies = new ArrayList<Response<?>>(batch.size());
        try (Pipeline pipeline = jedis.pipelined()) {
            for (int i = 0; i < batch.size(); i++) {
                byte[] key = word(batch.key(i));
                replies.add(batch.kind(i) == GET ? pipeline.get(key) : pipeline.set(key, word(batch.value())));
            }
        }
        replies.forEach(reply -> requireNonNull(reply.get()));
    }

    @Override
    public void close() {
        jedis.close();
    }
}
