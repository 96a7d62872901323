package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Entry;
import io.tallystick.client.Range;
import io.tallystick.client.Result;
import io.tallystick.client.Scan;
import io.tallystick.client.Transaction;
import io.tallystick.client.UnavailableException;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.channel.Frame;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A scan of many replies guesses where its later requests should start. No guess may lose, repeat or add an entry. */
class LongScanTest extends Stage {
    private static final int KEYS = 700;
    private static final int VALUE_BYTES = Limits.SCAN_BYTES / 80;

    enum Keys {
        EVEN(number -> new Buffer().u8('k').i32(7 * number).toArray()),
        DECIMAL(number -> bytes("user:" + number)),
        THINNING(number -> new Buffer().i64((long) Math.pow(number, 6)).toArray()),
        AT_BOTH_ENDS(number ->
                new Buffer().u16(number % 2 == 0 ? number : 0xffff - number).toArray()),
        ONLY_LONGER(number -> Arrays.copyOf(bytes("k"), 1 + number));

        @SuppressWarnings("ImmutableEnumChecker") // It has no state.
        final IntFunction<byte[]> key;

        Keys(IntFunction<byte[]> key) {
            this.key = key;
        }
    }

    private int mostRequestsInAFrame;

    @BeforeEach
    void start() {
        createShard();
    }

    @ParameterizedTest
    @EnumSource
    void everyEntryComesOnceAndInOrder(Keys shape) {
        List<byte[]> keys = store(shape);
        Range inner = Range.all().from(keys.get(3)).to(keys.get(KEYS - 150));
        for (boolean inReverse : List.of(false, true)) {
            assertScans(Range.all(), KEYS + 1, inReverse, keys);
            assertScans(inner, 333, inReverse, keys.subList(3, KEYS - 150));
            assertScans(inner, 2 * KEYS, inReverse, keys.subList(3, KEYS - 150));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void severalRequestsGoAtOnce(boolean inReverse) {
        assertScans(Range.all(), KEYS, inReverse, store(Keys.EVEN));
        assertThat(mostRequestsInAFrame).isEqualTo(4);
    }

    @Test
    void hostThatFallsSilentAfterTheFirstReplyFailsTheScan() {
        store(Keys.EVEN);
        var scan = client.scanAsync(Range.all(), KEYS);
        deliver(runFrame());
        assertThat(scan).isNotDone();
        assertFails(scan, UnavailableException.class);
    }

    private List<byte[]> store(Keys shape) {
        List<byte[]> keys = IntStream.range(0, KEYS)
                .mapToObj(shape.key)
                .sorted(Arrays::compareUnsigned)
                .toList();
        var all = new Transaction();
        keys.forEach(key -> all.put(key, new byte[VALUE_BYTES]));
        honestly(client.commitAsync(all));
        return keys;
    }

    private void assertScans(Range range, int limit, boolean inReverse, List<byte[]> keys) {
        var found = new ArrayList<Entry>();
        for (Optional<Range> rest = Optional.of(range); rest.isPresent(); ) {
            Scan scan = finish(
                    inReverse ? client.reverseScanAsync(rest.get(), limit) : client.scanAsync(rest.get(), limit));
            assertThat(scan.entries()).hasSize(Math.min(limit, keys.size() - found.size()));
            found.addAll(scan.entries());
            rest = scan.rest();
        }
        if (inReverse) {
            Collections.reverse(found);
        }
        assertThat(found.stream().map(entry -> Bytes.hex(entry.key())))
                .containsExactlyElementsOf(keys.stream().map(Bytes::hex).toList());
    }

    private Scan finish(CompletableFuture<Result<Scan>> call) {
        while (!call.isDone()) {
            byte[] frame = takeFrame();
            int requests = 0;
            for (Reader in = Frame.requests(frame); in.hasMore(); requests++) {
                in.skip(in.i32());
            }
            mostRequestsInAFrame = Math.max(mostRequestsInAFrame, requests);
            assertThat(admit(frame)).isTrue();
            for (Reader in = Frame.requests(frame); in.hasMore(); deliver(host.reply())) {
                host.serve(line().channel, in);
                host.begin(line().client());
                host.finishRequest();
            }
        }
        return scheduler.await(call).value();
    }
}
