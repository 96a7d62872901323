package io.tallystick.bench;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.request.Op;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Requests on 8-byte keys and values, encoded ahead of time so that making them is measured on neither side. */
final class Workload {
    static final int FRAME_REQUESTS = 256;

    private Workload() {}

    /** Inserts every record, in key order. */
    static Stream<byte[]> load(int records) {
        return IntStream.range(0, (records + FRAME_REQUESTS - 1) / FRAME_REQUESTS)
                .mapToObj(frame -> {
                    var requests = new Buffer();
                    for (int record = frame * FRAME_REQUESTS;
                            record < Math.min(records, (frame + 1) * FRAME_REQUESTS);
                            record++) {
                        requests.sized(Op.INSERT.request(word(record), word(record)));
                    }
                    return requests.toArray();
                });
    }

    /** YCSB A: half gets and half puts. */
    static List<byte[]> ycsbA(Skew skew, int records, int operations) {
        LongSupplier keys = skew.over(records);
        var random = new SplittableRandom(1);
        var frames = new ArrayList<byte[]>();
        while (frames.size() < operations / FRAME_REQUESTS) {
            var requests = new Buffer();
            for (int i = 0; i < FRAME_REQUESTS; i++) {
                byte[] key = word(keys.getAsLong());
                requests.sized(
                        random.nextBoolean() ? Op.GET.request(key) : Op.PUT.request(key, word(random.nextLong())));
            }
            frames.add(requests.toArray());
        }
        return frames;
    }

    private static byte[] word(long value) {
        return new Buffer(Long.BYTES).i64(value).toArray();
    }
}
