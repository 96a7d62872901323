package io.tallystick.shard.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.protocol.bytes.Buffer;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LeafIndexTest {
    /** Enough leaves to split and then empty many blocks, with keys that start alike, tie in a word, and end early. */
    @ParameterizedTest
    @ValueSource(strings = {"", "usertable:user"})
    void agreesWithATreeMap(String prefix) {
        var random = new Random(1);
        var model = new TreeMap<byte[], Leaf>(Arrays::compareUnsigned);
        model.put(new byte[0], new Leaf(new byte[0]));
        var index = new LeafIndex(model.firstEntry().getValue());
        for (int step = 0; step < 60_000; step++) {
            var text = new Buffer()
                    .raw(prefix.getBytes(UTF_8))
                    .i64(random.nextInt(400) - 200)
                    .u16(random.nextInt(100));
            text.truncate(random.nextInt(50) == 0 ? 1 + random.nextInt(text.size()) : text.size());
            text.array()[0] += (byte) (step > 30_000 && random.nextInt(500) == 0 ? random.nextInt(3) - 1 : 0);
            byte[] key = text.toArray();
            Leaf floor = model.floorEntry(key).getValue();
            assertThat(index.floor(key, 0, key.length)).isSameAs(floor);
            var keys = new Lookahead.Keys();
            keys.bytes = key;
            keys.lengths[0] = key.length;
            keys.count = 1;
            assertThat(index.floorAll(keys)).containsExactly(floor);
            assertThat(index.before(floor)).isSameAs(value(model.lowerEntry(floor.low)));
            assertThat(index.after(floor)).isSameAs(value(model.higherEntry(floor.low)));
            if (step % 20_000 < 8_000 && !model.containsKey(key)) {
                model.put(key, new Leaf(key));
                index.add(model.get(key));
            } else if (floor.low.length > 0) {
                model.remove(floor.low);
                if (step % 5 == 0) {
                    index.raise(floor, key);
                    model.put(key, floor);
                } else {
                    index.remove(floor);
                }
            }
        }
    }

    private static Leaf value(Map.Entry<byte[], Leaf> entry) {
        return entry == null ? null : entry.getValue();
    }
}
