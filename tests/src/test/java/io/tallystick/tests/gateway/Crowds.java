package io.tallystick.tests.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.tests.support.Resp;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** Many Redis clients at once, spread evenly over some gateways. */
public final class Crowds {
    interface Work {
        void run(Resp client) throws IOException;
    }

    private Crowds() {}

    /** Has 64 clients add to one key, and expects each number to have been given out once. */
    public static void assertCounts(List<Integer> ports, int each) throws Exception {
        Set<Object> seen = ConcurrentHashMap.newKeySet();
        run(ports, 64, client -> {
            for (int i = 0; i < each; i++) {
                Object reply = client.call("INCR", "hot");
                assertThat(reply).asString().startsWith(":");
                seen.add(reply);
            }
        });
        assertThat(seen.size()).isEqualTo(64 * each);
        try (var client = new Resp(ports.get(0))) {
            assertThat(client.call("GET", "hot")).isEqualTo("$" + 64 * each);
        }
    }

    static void run(List<Integer> ports, int clients, Work work) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(clients);
        try {
            for (Future<Object> done : pool.invokeAll(IntStream.range(0, clients)
                    .<Callable<Object>>mapToObj(i -> () -> {
                        try (var client = new Resp(ports.get(i % ports.size()))) {
                            work.run(client);
                            return i;
                        }
                    })
                    .toList())) {
                done.get();
            }
        } finally {
            pool.shutdownNow();
        }
    }
}
