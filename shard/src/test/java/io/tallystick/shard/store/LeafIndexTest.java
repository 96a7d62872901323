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
        var model = new TreeMap<byte[], Integer>(Arrays::compareUnsigned);
        var index = new LeafIndex();
        model.put(new byte[0], 0);
        index.add(new byte[0], 0);

        for (int step = 0; step < 60_000; step++) {
            var text = new Buffer()
                    .raw(prefix.getBytes(UTF_8))
                    .i64(random.nextInt(400) - 200)
                    .u16(random.nextInt(100));
            text.truncate(random.nextInt(50) == 0 ? 1 + random.nextInt(text.size()) : text.size());
            text.array()[0] += (byte) (step > 30_000 && random.nextInt(500) == 0 ? random.nextInt(3) - 1 : 0);
            byte[] key = text.toArray();
            Map.Entry<byte[], Integer> floor = model.floorEntry(key);
            byte[] low = floor.getKey();
            int position = index.locate(key);
            assertThat(index.leafAt(position)).isEqualTo(floor.getValue());
            assertThat(index.lowAt(position)).isEqualTo(low);
            var keys = new Lookahead.Keys();
            keys.bytes = key;
            keys.lengths[0] = key.length;
            keys.count = 1;
            int[] found = new int[1];
            index.floorAll(keys, found);
            assertThat(found).containsExactly(floor.getValue());
            assertThat(leafAt(index, index.before(position))).isEqualTo(leafOf(model.lowerEntry(low)));
            assertThat(leafAt(index, index.after(position))).isEqualTo(leafOf(model.higherEntry(low)));

            if (step % 20_000 < 8_000 && !model.containsKey(key)) {
                model.put(key, step + 1);
                index.add(key, step + 1);
            } else if (low.length > 0) {
                int leaf = model.remove(low);
                if (step % 5 == 0) {
                    index.raise(position, key);
                    model.put(key, leaf);
                } else {
                    index.remove(position);
                }
            }
        }
    }

    private static int leafAt(LeafIndex index, int position) {
        return position == LeafIndex.NO_POSITION ? Leaves.NONE : index.leafAt(position);
    }

    private static int leafOf(Map.Entry<byte[], Integer> entry) {
        return entry == null ? Leaves.NONE : entry.getValue();
    }
}
