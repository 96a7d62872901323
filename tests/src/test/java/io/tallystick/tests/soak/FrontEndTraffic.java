package io.tallystick.tests.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.tests.support.Resp;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;

/** Clients of the gateway and of the HTTP front end. All that they store is bounded, by expiry or by trimming. */
final class FrontEndTraffic {
    /** Counts, and writes the count to one collection of each kind, on any shards. Each must end with the count before. */
    private static final String ENQUEUE = """
            local count = redis.call('INCR', KEYS[1])
            if count > 1 then
              assert(tonumber(redis.call('LINDEX', KEYS[2], -1)) == count - 1, 'WRONG list')
              assert(tonumber(redis.call('ZRANGE', KEYS[3], -1, -1)[1]) == count - 1, 'WRONG sorted set')
              assert(tonumber(redis.call('XREVRANGE', KEYS[4], '+', '-', 'COUNT', 1)[1][2][2]) == count - 1, 'WRONG stream')
            end
            redis.call('RPUSH', KEYS[2], count)
            redis.call('LTRIM', KEYS[2], -2000, -1)
            redis.call('ZADD', KEYS[3], count, count)
            redis.call('ZREMRANGEBYSCORE', KEYS[3], 0, count - 2000)
            redis.call('XADD', KEYS[4], 'MAXLEN', 2000, '*', 'count', count)
            redis.call('RPUSH', KEYS[5], count)
            redis.call('PUBLISH', 'counts', count)
            return count
            """;

    private static final String OUTAGE = "-(TRYAGAIN|UNKNOWN|UNCONFIRMED) .*";

    private FrontEndTraffic() {}

    static void throughGateway(Workers workers, int port) throws IOException {
        for (int id = 0; id < 4; id++) {
            workers.count("Redis increments", 50, increments(workers.own(new Resp(port)), id));
        }
        Resp producer = workers.own(new Resp(port));
        workers.count(
                "Redis scripts",
                200,
                () -> integer(producer.call("EVAL", ENQUEUE, "5", "scripts", "list", "ranks", "stream", "queue")));
        workers.repeat("Redis blocking pops", 0, pops(workers.own(new Resp(port))));
    }

    private static Workers.Increment increments(Resp redis, int id) {
        var random = new Random(id);
        return () -> {
            Object cached = redis.call("SET", "cache:" + random.nextLong(), "x".repeat(200), "EX", "20");
            assertThat(String.valueOf(cached)).matches("\\+OK|" + OUTAGE);
            return integer(redis.call("INCR", "count:" + id));
        };
    }

    /** Only a pop whose outcome is unknown may lose an item. */
    private static Callable<Boolean> pops(Resp redis) {
        var last = new AtomicLong();
        var failedSince = new AtomicLong();
        return () -> {
            Object reply = redis.call("BLPOP", "queue", "1");
            if (reply instanceof List<?> popped) {
                long item = Long.parseLong(String.valueOf(popped.get(1)).substring(1));
                assertThat(item).as("popped").isBetween(last.get() + 1, last.get() + 1 + failedSince.getAndSet(0));
                last.set(item);
            } else if (String.valueOf(reply).startsWith("-")) {
                assertThat(String.valueOf(reply)).matches(OUTAGE);
                failedSince.incrementAndGet();
                return false;
            }
            return true;
        };
    }

    private static OptionalLong integer(Object reply) {
        String text = String.valueOf(reply);
        assertThat(text).matches(":\\d+|" + OUTAGE);
        return text.startsWith(":") ? OptionalLong.of(Long.parseLong(text.substring(1))) : OptionalLong.empty();
    }

    static void throughHttp(Workers workers, int port, String token) {
        HttpClient http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/v1/keys/hits"))
                .header("Authorization", "Bearer " + token);
        workers.count("HTTP increments", 100, () -> {
            HttpResponse<String> read = http.send(request.build(), BodyHandlers.ofString());
            if (isOutage(read)) {
                return OptionalLong.empty();
            }
            assertThat(read.statusCode()).as(read.body()).isIn(200, 404);
            long next = read.statusCode() == 404 ? 1 : Long.parseLong(read.body()) + 1;
            HttpRequest.Builder put = request.copy().PUT(BodyPublishers.ofString(Long.toString(next)));
            read.headers()
                    .firstValue("ETag")
                    .ifPresentOrElse(etag -> put.header("If-Match", etag), () -> put.header("If-None-Match", "*"));
            HttpResponse<String> written = http.send(put.build(), BodyHandlers.ofString());
            // An earlier put whose outcome was unknown may have been made since the read.
            if (isOutage(written) || written.statusCode() == 412) {
                return OptionalLong.empty();
            }
            assertThat(written.statusCode()).as(written.body()).isEqualTo(204);
            return OptionalLong.of(next);
        });
    }

    private static boolean isOutage(HttpResponse<String> response) {
        return response.statusCode() == 503 || response.statusCode() == 504;
    }
}
