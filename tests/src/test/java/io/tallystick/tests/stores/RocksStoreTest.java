package io.tallystick.tests.stores;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.tallystick.client.IntegrityViolationException;
import io.tallystick.client.Tallystick;
import io.tallystick.node.pages.StoreChoice;
import io.tallystick.node.pages.StoreOptions;
import io.tallystick.node.runner.RefusedHistoryException;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.crypto.Keys;
import io.tallystick.protocol.verifier.TableShape;
import io.tallystick.recovery.checkpoint.FileCheckpoints;
import io.tallystick.shard.checkpoint.CheckpointImage;
import io.tallystick.tests.support.Directories;
import io.tallystick.tests.support.Eventually;
import io.tallystick.tests.support.JavaProcess;
import io.tallystick.tests.support.Prerequisites;
import io.tallystick.tests.support.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.FlushOptions;
import org.rocksdb.RocksDB;

/** Pages in RocksDB: what is done to them behind the node's back, and what they cost. */
class RocksStoreTest {
    private static final int KEYS = 600;

    private interface Edit {
        void apply(RocksDB db, List<ColumnFamilyHandle> families) throws Exception;
    }

    enum Tampering {
        EDITED,
        DELETED,
        SWAPPED,
        OLD,
        NODE_DELETED,
        CATALOGUE_ENTRY_DELETED,
        CATALOGUE_ENTRIES_SWAPPED
    }

    @TempDir
    Path directory;

    @AutoClose
    private Stores stores;

    @BeforeEach
    void load() throws Exception {
        stores = new Stores(directory, StoreChoice.Kind.ROCKSDB).start();
        stores.fill(KEYS, 0);
        stores.stop();
    }

    @ParameterizedTest
    @EnumSource
    @Tag("long")
    @Tag("parallel")
    void pageChangedInRocksDbGivesAViolation(Tampering tampering) throws Exception {
        byte[] slot = new Buffer().i32(100).toArray();
        byte[] other = new Buffer().i32(50).toArray();
        var old = new AtomicReference<byte[]>();
        edit((db, families) -> old.set(db.get(slot)));
        stores.start().fill(KEYS, 1);
        stores.stop();
        edit((db, families) -> {
            switch (tampering) {
                case EDITED -> {
                    byte[] page = db.get(slot);
                    page[page.length - 1] ^= 1;
                    db.put(slot, page);
                }
                case DELETED -> db.delete(slot);
                case SWAPPED -> swap(db, families.get(0), slot, other);
                case OLD -> db.put(slot, old.get());
                case NODE_DELETED ->
                    db.delete(
                            families.get(1),
                            new Buffer()
                                    .i32(TableShape.slot(TableShape.LOWEST_DEPTH, 3))
                                    .toArray());
                case CATALOGUE_ENTRY_DELETED -> db.delete(families.get(2), slot);
                case CATALOGUE_ENTRIES_SWAPPED -> swap(db, families.get(2), slot, other);
            }
        });
        // The node starts, which shows that starting reads no page.
        stores.start();
        var caught = assertThrows(IntegrityViolationException.class, () -> stores.assertHolds(KEYS, 1));
        stores.tally.assertFails(3, "signed alarm is in", "get", "any");
        stores.stop();
        stores.tally.assertSavedAlarm(stores.home, caught.code());
        if (tampering.name().contains("_")) {
            // All but the pages can be made again from them.
            stores.tally.succeed("recover");
            stores.start().assertHolds(KEYS, 1);
        } else {
            String backup = directory.resolve("backup").toString();
            stores.tally.assertExits(3, "backup", backup);
            stores.tally.assertExits(3, "recover");
        }
    }

    @Test
    @Tag("long")
    @Tag("parallel")
    void oldMissingOrDamagedFilesGiveAViolation() throws Exception {
        Path old = directory.resolve("old");
        Path good = directory.resolve("good");
        Directories.copy(stores.frozen(), old);
        stores.start().fill(KEYS, 1);
        stores.stop();
        Path frozen = stores.frozen();
        Directories.copy(frozen, good);

        Directories.copy(old, frozen);
        assertCaught();
        Directories.delete(frozen);
        assertCaught();
        Directories.copy(good, frozen);
        for (Path table : tables(frozen)) {
            byte[] bytes = Files.readAllBytes(table);
            bytes[bytes.length / 3] ^= 1;
            Files.write(table, bytes);
        }
        assertCaught();

        Directories.copy(good, frozen);
        stores.start().assertHolds(KEYS, 1);
    }

    private void assertCaught() throws IOException {
        assertThatThrownBy(() -> stores.start().assertHolds(KEYS, 1))
                .isInstanceOfAny(IntegrityViolationException.class, RefusedHistoryException.class);
        stores.stop();
    }

    @Test
    void checkpointWritesOnlyWhatHasChanged() throws Exception {
        // Now and then RocksDB merges its files, but not twice running.
        assertThat(Math.min(bytesAddedByOneWrite(), bytesAddedByOneWrite())).isBetween(1000L, KEYS * 1000L / 10);
    }

    private long bytesAddedByOneWrite() throws Exception {
        List<Path> before =
                tables(stores.frozen()).stream().map(Path::getFileName).toList();
        stores.start().fill(1, 1);
        stores.stop();
        long added = 0;
        for (Path table : tables(stores.frozen())) {
            added += before.contains(table.getFileName()) ? 0 : Files.size(table);
        }
        return added;
    }

    @Test
    @Tag("long")
    void deletedPagesGiveTheirDiskBack() throws Exception {
        stores.memory = StoreOptions.MIN_MEMORY_BYTES;
        try (Tallystick client = stores.start().client()) {
            for (int i = 0; i < 30; i++) {
                client.put(bytes("large" + i), Keys.random(new SecureRandom(), 1_000_000));
            }
        }
        stores.stop();
        assertThat(Stores.diskBytes(stores.home)).isGreaterThan(30_000_000);
        try (Tallystick client = stores.start().client()) {
            for (int i = 0; i < 30; i++) {
                client.delete(bytes("large" + i));
            }
        }
        Eventually.holds("the disk is free", () -> Stores.diskBytes(stores.home) < 10_000_000);
        stores.assertHolds(KEYS, 0);
    }

    @Test
    @Tag("long")
    void servesWhereHardLinksAreRefused() throws Exception {
        String library = directory.resolve("nolinks.so").toString();
        String source = Prerequisites.ROOT + "/tests/src/test/c/nolinks.c";
        Programs.succeed(directory, "gcc", "-fPIC", "-shared", "-o", library, source);
        List<String> withoutLinks = List.of("env", "LD_PRELOAD=" + library);
        for (int round = 1; round <= 2; round++) {
            Path before = stores.frozen();
            try (JavaProcess server = JavaProcess.tallyUnder(withoutLinks, stores.home, "serve", "--port", "0")) {
                server.awaitOutput("ready on");
                stores.assertHolds(KEYS, round - 1);
                stores.fill(KEYS, round);
                assertThat(server.terminate()).isZero();
                assertThat(server.output().lines()).hasSize(1);
            }
            assertThat(stores.frozen()).isNotEqualTo(before);
        }
        stores.tally.succeed("backup", directory.resolve("backup").toString());
        stores.start().assertHolds(KEYS, 2);
    }

    /** Another replica's checkpoint, or a backup, that only named its pages would pass for whole. */
    @Test
    void checkpointThatOnlyNamesItsPagesIsNotWhole() throws IOException {
        for (boolean mayBeFrozen : List.of(true, false)) {
            var image = new CheckpointImage(mayBeFrozen);
            new FileCheckpoints(stores.home.shard(0)).readFrozen(image::add);
            image.finish();
            assertThat(image.matchesSeal()).isEqualTo(mayBeFrozen);
        }
    }

    private static List<Path> tables(Path database) throws IOException {
        try (Stream<Path> files = Files.list(database)) {
            return files.filter(file -> file.toString().endsWith(".sst")).toList();
        }
    }

    private static void swap(RocksDB db, ColumnFamilyHandle family, byte[] one, byte[] other) throws Exception {
        byte[] first = db.get(family, one);
        db.put(family, one, db.get(family, other));
        db.put(family, other, first);
    }

    private void edit(Edit edit) throws Exception {
        var families = new ArrayList<ColumnFamilyHandle>();
        List<ColumnFamilyDescriptor> names = Stream.of("default", "nodes", "catalogue")
                .map(name -> new ColumnFamilyDescriptor(bytes(name)))
                .toList();
        try (RocksDB db = RocksDB.open(stores.frozen().toString(), names, families);
                var waiting = new FlushOptions()) {
            edit.apply(db, families);
            db.flush(waiting.setWaitForFlush(true), families);
        }
    }
}
