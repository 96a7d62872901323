package io.tallystick.pagestore.rocksdb;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.cell.Page;
import io.tallystick.protocol.crypto.Keys;
import io.tallystick.shard.DurableFiles;
import io.tallystick.shard.checkpoint.BlockSink;
import io.tallystick.shard.checkpoint.PageBlocks;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.SecureRandom;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/**
 * A frozen state of a {@link RocksPageStore}: a directory of hard links, or else copies, beside the checkpoint that names it.
 * Any process may read a frozen state.
 */
public final class FrozenRocks implements Closeable {
    private static final String PREFIX = "pages-";

    /** The file that names a database's manifest. */
    private static final String CURRENT = "CURRENT";

    private final @Nullable Rocks rocks;
    private final long bytes;
    private Optional<String> damage = Optional.empty();

    /** A frozen state that is damaged or missing gives fewer pages, which then do not match the checkpoint's seal. */
    public FrozenRocks(Path shard, String name) throws IOException {
        Rocks opened = null;
        try {
            opened = new Rocks(path(shard, name), RocksOptions.FOR_ONE_PASS, false);
        } catch (RocksDBException e) {
            noteDamage(e);
        } catch (NoSuchFileException e) {
            damage = Optional.of(e.getFile() + " is missing");
        }
        this.rocks = opened;
        this.bytes = opened == null ? 0 : opened.pageBytes();
    }

    static String newName() {
        return PREFIX + Bytes.hex(Keys.random(new SecureRandom(), Long.BYTES));
    }

    /** The name comes from an untrusted file, so it must not lead out of the shard's directory. */
    static Path path(Path shard, String name) throws NoSuchFileException {
        if (!name.matches(PREFIX + "[0-9a-f]{16}") || !Files.isDirectory(shard.resolve(name))) {
            throw new NoSuchFileException(shard.resolve(PREFIX + "*").toString());
        }
        return shard.resolve(name);
    }

    /** Removes a shard's frozen states whose names match. */
    public static void remove(Path shard, Predicate<String> which) throws IOException {
        for (Path entry : entries(shard)) {
            String name = entry.getFileName().toString();
            if (name.startsWith(PREFIX) && which.test(name)) {
                DurableFiles.deleteTree(entry);
            }
        }
    }

    /** Makes {@code target} a database of its own, which shares the table files since those never change. */
    static void copy(Path frozen, Path target) throws IOException {
        DurableFiles.createDirectory(target);
        for (Path file : entries(frozen)) {
            Path copy = target.resolve(file.getFileName());
            if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
                continue;
            }
            if (isTable(file)) {
                linkOrCopy(file, copy);
            } else {
                Files.copy(file, copy);
            }
        }
    }

    /**
     * Freezes a database in {@code target}, for a file system on which RocksDB's own checkpoint fails. RocksDB copies
     * files where hard links are not supported, but gives up where they are refused.
     */
    static void freezeByCopying(RocksDB db, Path working, Path target) throws IOException, RocksDBException {
        db.disableFileDeletions();
        try {
            RocksDB.LiveFiles live = db.getLiveFiles(true);
            DurableFiles.createDirectory(target);
            for (String listed : live.files) {
                String name = listed.replaceFirst("^/", "");
                if (name.startsWith("MANIFEST-")) {
                    // A compaction may have added to the manifest since, or begun another manifest.
                    copyDurably(working.resolve(name), target.resolve(name), live.manifestFileSize);
                    DurableFiles.replace(target.resolve(CURRENT), (name + "\n").getBytes(US_ASCII), false);
                } else if (!name.equals(CURRENT)) {
                    copyDurably(working.resolve(name), target.resolve(name), Long.MAX_VALUE);
                }
            }
            DurableFiles.syncParent(target.resolve(CURRENT));
        } finally {
            db.enableFileDeletions();
        }
    }

    private static void linkOrCopy(Path file, Path copy) throws IOException {
        try {
            Files.createLink(copy, file);
        } catch (FileSystemException | UnsupportedOperationException refused) {
            copyDurably(file, copy, Long.MAX_VALUE);
        }
    }

    private static void copyDurably(Path file, Path copy, long maxBytes) throws IOException {
        Files.copy(file, copy);
        try (var channel = FileChannel.open(copy, StandardOpenOption.WRITE)) {
            channel.truncate(maxBytes).force(true);
        }
    }

    /** Whether the table files that {@code working} has dropped exceed an eighth of them all by {@code slackBytes}. */
    static boolean holdsDeadTables(Path frozen, Path working, long slackBytes) throws IOException {
        long unshared = 0;
        long all = 0;
        for (Path file : entries(frozen)) {
            long size = isTable(file) ? Files.size(file) : 0;
            all += size;
            unshared += Files.exists(working.resolve(file.getFileName())) ? 0 : size;
        }
        return unshared > all / 8 + slackBytes;
    }

    private static boolean isTable(Path file) {
        return file.toString().endsWith(".sst");
    }

    private static List<Path> entries(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.toList();
        }
    }

    /** About the size of the pages. */
    public long bytes() {
        return bytes;
    }

    /** Gives {@code sink} the pages, as a checkpoint's blocks. */
    public void copyTo(BlockSink sink) throws IOException {
        if (rocks == null) {
            return;
        }
        var blocks = new PageBlocks();
        try {
            rocks.forEach(rocks.pages(), (pageNumber, page) -> {
                int length = Math.min(page.length, Page.MAX_BYTES + 1);
                add(blocks.add(pageNumber, page, 0, length), sink);
            });
        } catch (RocksDBException e) {
            noteDamage(e);
        }
        add(blocks.finish(), sink);
    }

    private static void add(Optional<byte[]> block, BlockSink sink) throws IOException {
        if (block.isPresent()) {
            sink.add(block.get());
        }
    }

    private void noteDamage(RocksDBException failure) throws IOException {
        if (!Rocks.isDamage(failure)) {
            throw new IOException("RocksDB failed: " + failure.getMessage(), failure);
        }
        damage = Optional.of("RocksDB reports " + failure.getMessage());
    }

    public Optional<String> damage() {
        return damage;
    }

    @Override
    public void close() {
        if (rocks != null) {
            rocks.close();
        }
    }
}
