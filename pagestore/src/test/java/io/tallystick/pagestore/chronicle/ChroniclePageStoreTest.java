package io.tallystick.pagestore.chronicle;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.cell.Cell;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ChroniclePageStoreTest {
    private final Random random = new Random(1);

    @AutoClose
    private final ChroniclePageStore store = new ChroniclePageStore();

    private final List<Long> handles = new ArrayList<>();
    private final List<byte[]> pages = new ArrayList<>();

    @Test
    void growsWithNoSizeGivenAndTakesPagesOfAnySize() {
        for (int size : new int[] {Cell.HEADER_BYTES, 8192, 8193, 131_072, 131_073, Cell.MAX_BYTES}) {
            for (int i = 0; i < Math.min(50_000, 40_000_000 / size); i++) {
                add(page(size));
            }
        }
        assertIntact();
    }

    @Test
    void churnDoesNotGrowItAndDeletingGivesMemoryBack() {
        for (int i = 0; i < 20_000; i++) {
            add(page(24 + random.nextInt(4000)));
        }
        long loaded = store.reservedBytes();
        for (int i = 0; i < 200_000; i++) {
            int victim = random.nextInt(pages.size());
            byte[] page = page(24 + random.nextInt(4000));
            handles.set(victim, store.replace(handles.get(victim), page, 0, page.length, page.length));
            pages.set(victim, page);
        }
        assertIntact();
        assertThat(store.reservedBytes())
                .as("after rewriting everything ten times")
                .isLessThanOrEqualTo(2 * loaded);

        handles.forEach(store::remove);
        assertThat(store.reservedBytes()).isLessThanOrEqualTo(loaded / 2);
    }

    @Test
    void compactionGivesBackTheGapsThatScatteredDeletesLeave() {
        for (int i = 0; i < 40_000; i++) {
            add(page(24 + random.nextInt(2000)));
        }
        assertThat(store.beginCompaction()).as("before any delete").isFalse();
        long loaded = store.reservedBytes();
        for (int i = pages.size() - 1; i >= 0; i--) {
            if (i % 4 != 0) {
                store.remove(handles.remove(i));
                pages.remove(i);
            }
        }
        assertThat(store.usedBytes()).as("the gaps count").isGreaterThan(loaded / 4 * 3);

        assertThat(store.beginCompaction()).isTrue();
        handles.replaceAll(store::compact);
        assertIntact();
        assertThat(store.reservedBytes()).isLessThan(loaded / 2);
        assertThat(store.usedBytes()).isLessThan(loaded / 2);
        assertThat(store.beginCompaction()).as("again").isFalse();
    }

    private byte[] page(int size) {
        byte[] page = new byte[size];
        Bytes.putI64(page, 0, random.nextLong());
        Bytes.putI64(page, size - Long.BYTES, random.nextLong());
        return page;
    }

    private void add(byte[] page) {
        handles.add(store.put(page, 0, page.length));
        pages.add(page);
    }

    private void assertIntact() {
        assertThat(IntStream.range(0, pages.size()).filter(i -> !Arrays.equals(read(handles.get(i)), pages.get(i))))
                .isEmpty();
    }

    private byte[] read(long handle) {
        var out = new Buffer();
        store.read(handle, out);
        return out.toArray();
    }
}
