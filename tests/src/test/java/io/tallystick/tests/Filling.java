package io.tallystick.tests;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.client.LimitExceededException;
import io.tallystick.client.Mode;
import io.tallystick.client.OutcomeUnknownException;
import io.tallystick.client.ShardStatus;
import io.tallystick.client.Tallystick;
import io.tallystick.client.UnconfirmedException;
import io.tallystick.node.home.Home;
import io.tallystick.protocol.Limits;
import io.tallystick.tests.support.Nodes;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;

/** Values to fill a store with, as fast as one client can send them. */
enum Filling {
    TINY(8),
    /** From 1 byte to 16 KiB, with as many in each power of two. */
    MIXED(1688),
    LARGEST(Limits.VALUE_BYTES);

    private static final int KEY_BYTES = 10;
    private static final int WINDOW_BYTES = 128 << 20;
    private static final int WINDOW_REQUESTS = 20_000;

    private final int meanValueBytes;

    Filling(int meanValueBytes) {
        this.meanValueBytes = meanValueBytes;
    }

    long meanBytes() {
        return (long) KEY_BYTES + meanValueBytes;
    }

    private byte[] value(SplittableRandom random) {
        return new byte[this == MIXED ? (int) Math.pow(2, random.nextDouble(14)) : meanValueBytes];
    }

    private static byte[] key(int serial) {
        return Integer.toString(1_000_000_000 + serial).getBytes(UTF_8);
    }

    /** Puts until the store refuses, and returns how many keys it has tried. */
    int fill(Home home) throws IOException {
        var random = new SplittableRandom(1);
        var sent = new ArrayDeque<CompletableFuture<?>>();
        int serial = 0;
        try (Tallystick client = open(home)) {
            do {
                sent.add(client.putAsync(key(serial++), value(random)));
            } while (sent.size() < Math.min(WINDOW_REQUESTS, WINDOW_BYTES / meanBytes())
                    || !(troubleOf(sent.remove()) instanceof LimitExceededException));
            sent.forEach(Filling::troubleOf);
            settle(client);
        }
        return serial;
    }

    static void empty(Home home, int keys) throws IOException {
        try (Tallystick client = open(home)) {
            for (int first = 0; first < keys; first += WINDOW_REQUESTS) {
                List<Integer> left = IntStream.range(first, Math.min(keys, first + WINDOW_REQUESTS))
                        .boxed()
                        .toList();
                while (!left.isEmpty()) {
                    var sent = new ArrayDeque<CompletableFuture<?>>();
                    left.forEach(serial -> sent.add(client.deleteAsync(key(serial))));
                    left = left.stream()
                            .filter(serial -> troubleOf(sent.remove()) != null)
                            .toList();
                }
            }
            settle(client);
        }
    }

    static long count(Home home) throws IOException {
        try (Tallystick client = open(home)) {
            List<ShardStatus> shards = client.status().value();
            settle(client);
            return shards.stream().mapToLong(ShardStatus::keys).sum();
        }
    }

    private static void settle(Tallystick client) {
        troubleOf(client.verifyAsync());
    }

    /** A busy cluster may change a leader, which fails the calls under way. Anything else is thrown. */
    private static Throwable troubleOf(CompletableFuture<?> call) {
        try {
            call.join();
            return null;
        } catch (CompletionException e) {
            Throwable cause = e.getCause();
            if (cause instanceof LimitExceededException
                    || cause instanceof OutcomeUnknownException
                    || cause instanceof UnconfirmedException) {
                return cause;
            }
            throw e;
        }
    }

    private static Tallystick open(Home home) throws IOException {
        return Nodes.client(home, Mode.DEFERRED, Duration.ofSeconds(60));
    }
}
