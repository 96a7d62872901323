package io.tallystick.pagestore;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.shard.store.MemoryPageStore;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CompressedPageStoreTest {
    private final Random random = new Random(1);
    private byte[] kept = new byte[0];
    private final CompressedPageStore pages = new CompressedPageStore(new MemoryPageStore() {
        @Override
        public long put(byte[] bytes, int at, int length) {
            kept = Arrays.copyOfRange(bytes, at, at + length);
            return 0;
        }

        @Override
        public void read(long handle, Buffer out) {
            out.raw(kept);
        }

        @Override
        public void remove(long handle) {}

        @Override
        public void close() {}
    });

    @Test
    void everyPageComesBackAsItWas() {
        for (int i = 0; i < 5000; i++) {
            byte[] page = page(1 + random.nextInt(16), true);
            pages.replace(0, new Buffer().u8(7).raw(page).toArray(), 1, page.length);
            assertThat(read()).isEqualTo(page);
        }
    }

    @Test
    void pageOfSmallRecordsIsHalved() {
        byte[] page = page(16, false);
        pages.put(page, 0, page.length);
        assertThat(kept.length).isLessThan(page.length / 2);
    }

    /** The verifier must get to see something, and what is made of it must stay small. */
    @Test
    void damageGivesSomePageAndNoException() {
        for (int i = 0; i < 20_000; i++) {
            byte[] page = page(1 + random.nextInt(16), true);
            pages.put(page, 0, page.length);
            kept[random.nextInt(kept.length)] = (byte) random.nextInt();
            assertThat(read().length).isLessThanOrEqualTo(5 * kept.length);
        }
    }

    private byte[] read() {
        Buffer out = new Buffer().u8(7);
        pages.read(0, out);
        return Arrays.copyOfRange(out.array(), 1, out.size());
    }

    private byte[] page(int cells, boolean varied) {
        var out = new Buffer();
        byte[] next = bytes(varied);
        for (int i = 0; i < cells; i++) {
            byte[] key = varied && random.nextInt(4) == 0 ? bytes(true) : next;
            next = bytes(varied);
            byte[] value = bytes(varied);
            Cell.appendHeader(out, varied ? random.nextInt(2) << 7 : 0, key.length, next.length, value.length)
                    .i64(varied ? random.nextInt(2) : 1)
                    .i32(varied ? random.nextInt(2) : 0)
                    .i32(random.nextInt())
                    .raw(key)
                    .raw(next)
                    .raw(value);
        }
        return out.toArray();
    }

    private byte[] bytes(boolean varied) {
        byte[] bytes = new byte[varied && random.nextBoolean() ? random.nextInt(20) : 8];
        random.nextBytes(bytes);
        return bytes;
    }
}
