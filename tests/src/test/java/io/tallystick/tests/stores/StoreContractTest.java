package io.tallystick.tests.stores;

import static io.tallystick.tests.support.TestCluster.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tallystick.client.Entry;
import io.tallystick.client.LimitExceededException;
import io.tallystick.client.Range;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.node.pages.StoreChoice;
import io.tallystick.node.pages.StoreFile;
import io.tallystick.protocol.Limits;
import io.tallystick.tests.support.Commands;
import io.tallystick.tests.support.Directories;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.Randomness;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What a node promises whichever store has its pages. */
class StoreContractTest extends HomeFixture {
    @ParameterizedTest
    @EnumSource
    @Tag("long")
    @Tag("parallel")
    void randomOperationsAgreeWithAMapAcrossRestarts(StoreChoice.Kind kind) throws Exception {
        var random = Randomness.fresh();
        var model = new TreeMap<String, byte[]>();
        try (var stores = new Stores(directory, kind)) {
            for (int phase = 0; phase < 4; phase++) {
                // Pages alone and with deferred cells among them, as the store grows, shrinks and grows again.
                stores.start(phase % 2 == 0 ? 50_000 : 0);
                try (Tallystick client = stores.client()) {
                    assertHolds(client, model);
                    for (int round = 0; round < 30; round++) {
                        pipeline(client, model, random, phase == 2 ? 8 : 1);
                    }
                    assertHolds(client, model);
                }
                stores.stop();
            }
        }
    }

    private static void pipeline(Tallystick client, SortedMap<String, byte[]> model, Random random, int deletesInTen) {
        var checks = new ArrayList<Runnable>();
        for (int i = 0; i < 150; i++) {
            String key = "k" + random.nextInt(3000);
            byte[] before = model.get(key);
            int kind = random.nextInt(10);
            if (kind < deletesInTen) {
                var call = client.deleteAsync(bytes(key));
                model.remove(key);
                checks.add(() -> assertThat(call.join().value()).isEqualTo(before != null));
            } else if (kind < 7) {
                boolean largest = random.nextInt(2000) == 0;
                int length = largest ? Limits.VALUE_BYTES : random.nextInt(random.nextBoolean() ? 30 : 3000);
                byte[] value = new byte[length];
                random.nextBytes(value);
                model.put(key, value);
                checks.add(client.putAsync(bytes(key), value)::join);
            } else {
                var call = client.getAsync(bytes(key));
                checks.add(
                        () -> assertThat(call.join().value().map(Entry::value).orElse(null))
                                .isEqualTo(before));
            }
        }
        checks.forEach(Runnable::run);
    }

    private static void assertHolds(Tallystick client, SortedMap<String, byte[]> model) {
        List<Entry> entries =
                client.scan(Range.all(), Integer.MAX_VALUE).value().entries();
        assertThat(entries.stream().map(entry -> new String(entry.key(), UTF_8)).toList())
                .isEqualTo(List.copyOf(model.keySet()));
        assertThat(entries).allMatch(entry -> Arrays.equals(entry.value(), model.get(new String(entry.key(), UTF_8))));
        assertThat(client.reverseScan(Range.all(), Integer.MAX_VALUE).value().entries())
                .map(entry -> new String(entry.key(), UTF_8))
                .containsExactlyElementsOf(new TreeMap<>(model).descendingKeySet());
    }

    @ParameterizedTest
    @CsvSource({"CHRONICLE,ROCKSDB", "ROCKSDB,REDIS", "REDIS,CHRONICLE"})
    void backupOfARunningServerRestoresIntoAnotherStore(StoreChoice.Kind from, StoreChoice.Kind to) throws Exception {
        String backup = pathOf("backup");
        try (var source = new Stores(directory, from).start(20_000);
                var target = new Stores(directory, to)) {
            source.fill(1500, 0);
            source.fill(1500, 1);
            source.tally.succeed("backup", backup);
            source.stop();
            source.tally.assertFails(2, "tally restore FILE --store", "serve", "--port", "0", "--store", target.name);

            Files.createDirectories(target.home.root());
            Directories.copy(source.home.owner(), target.home.owner());
            target.tally.succeed("restore", backup, "--store", target.name);
            assertThat(StoreFile.read(target.home).orElseThrow().store().kind()).isEqualTo(to);
            target.start().assertHolds(1500, 1);
        }
    }

    @Test
    @Tag("long")
    @Tag("parallel")
    void fullNodeRefusesOnlyNewValuesUntilSomeAreDeleted() throws Exception {
        try (var stores = new Stores(directory, StoreChoice.Kind.CHRONICLE)) {
            stores.memory = Stores.TINY;
            int stored = 0;
            try (Tallystick client = stores.start().client()) {
                while (catchThrowableOfType(LimitExceededException.class, putting(client, stored)) == null) {
                    assertThat(++stored).isLessThan(2000);
                }
                assertThat(stored).isGreaterThan(500);
                assertThat(client.get(Stores.key(stored)).value()).isEmpty();
                var deleteAndPut = new Transaction().delete(Stores.key(0)).put(Stores.key(1), bytes("x"));
                assertThatThrownBy(() -> client.commit(deleteAndPut)).isInstanceOf(LimitExceededException.class);
            }
            stores.tally.assertFails(2, "larger --memory", "put", "one", "more");
            stores.tally.succeed("verify", "--full");
            stores.stop();
            stores.start().assertHolds(stored, 0);
            try (Tallystick client = stores.client()) {
                for (int i = 0; i < 100; i++) {
                    assertThat(client.delete(Stores.key(i)).value()).isTrue();
                }
            }
            stores.tally.succeed("put", "one", "more");
        }
    }

    private static ThrowableAssert.ThrowingCallable putting(Tallystick client, int number) {
        return () -> client.put(Stores.key(number), Stores.value(number, 0));
    }

    @Test
    void badSettingsAreRefusedByNameWithoutThePassword() {
        tally.assertFails(2, "at least 512m", "serve", "--memory", "2");
        tally.assertFails(2, "goes with --store rocksdb", "serve", "--port", "0", "--direct-io");
        for (String url : List.of(
                "redis://:se cret@127.0.0.1",
                "redis://:secret@",
                "redis://:secret@127.0.0.1/x",
                "redis://:secret@127.0.0.1?secret",
                "redis://:secret@127.0.0.1?prefix=*")) {
            Commands.Ran ran = tally.run("serve", "--port", "0", "--store", url);
            assertThat(ran.err()).contains("Redis URL").doesNotContain("cret");
            assertThat(ran.code()).isEqualTo(2);
        }
    }
}
