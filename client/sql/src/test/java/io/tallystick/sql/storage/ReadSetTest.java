package io.tallystick.sql.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.sql.value.SqlFailure;
import io.tallystick.sql.value.SqlState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class ReadSetTest {
    private final KeyLayout layout = new KeyLayout("main");
    private final Flaky storage = new Flaky();

    @Test
    void outageDropsNoTablesCondition() {
        var reads = new ReadSet(storage, layout, new Storage.Item(layout.stamp(0), null, null));
        reads.willRead(2);
        storage.down = true;
        assertThatThrownBy(() -> reads.leavingRoom(SqlTransaction.MAX_WRITES + 1, 0))
                .isInstanceOf(SqlFailure.class);
        storage.down = false;
        reads.willRead(1);
        reads.leavingRoom(SqlTransaction.MAX_WRITES + 1, 0);
        storage.down = true;
        assertThatThrownBy(() -> reads.willRead(3)).isInstanceOf(SqlFailure.class);
        storage.down = false;
        reads.willRead(3);
        var commit = (Flaky.Recorded) reads.leavingRoom(SqlTransaction.MAX_WRITES + 1, 0);
        assertThat(commit.conditions).contains(layout.stamp(1), layout.stamp(2), layout.stamp(3));
    }

    /** Finds every key absent. */
    private static final class Flaky implements Storage {
        boolean down;

        final class Recorded implements Batch {
            final List<byte[]> conditions = new ArrayList<>();
            private final List<Item> gets = new ArrayList<>();

            @Override
            public void ifUnchanged(Item item) {
                conditions.add(item.key());
            }

            @Override
            public void ifUnchanged(Chunk chunk) {
                throw new UnsupportedOperationException();
            }

            @Override
            public void get(byte[] key) {
                gets.add(new Item(key, null, null));
            }

            @Override
            public void put(byte[] key, byte[] value) {
                throw new UnsupportedOperationException();
            }

            @Override
            public Optional<Done> run() {
                if (down) {
                    throw SqlState.UNAVAILABLE.failure("the store did not answer");
                }
                return Optional.of(new Done(gets, null));
            }
        }

        @Override
        public Batch batch() {
            return new Recorded();
        }

        @Override
        public Supplier<Chunk> scan(KeyRange range, int limit) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void close() {}
    }
}
