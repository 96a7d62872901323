package io.tallystick.tests.support;

import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.AccessMode;
import java.nio.file.CopyOption;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.StandardOpenOption;
import java.nio.file.WatchService;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.nio.file.spi.FileSystemProvider;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * A file system in memory that keeps only what was synced. The product's file code runs on it unchanged. A power cut
 * keeps or loses each unsynced sector, length and name independently. Directories themselves always survive.
 */
public final class SimulatedDisk extends FileSystemProvider {
    private static final int SECTOR = 512;

    private static final class Inode {
        byte[] bytes = new byte[0];
        byte[] synced = bytes;
    }

    private final FileSystem system = new Names();
    private final Set<String> directories = new HashSet<>(Set.of("/"));
    private final TreeMap<String, Inode> names = new TreeMap<>();
    private final TreeMap<String, Inode> syncedNames = new TreeMap<>();
    private long changesUntilFailure = Long.MAX_VALUE;
    public int checkpointsPublished;

    public Path path(String name) {
        return wrap(Path.of(name));
    }

    /** After this many more changes, every change fails until {@link #mend}. */
    public void failAfter(int changes) {
        changesUntilFailure = changes;
    }

    public boolean hasFailed() {
        return changesUntilFailure < 0;
    }

    public void mend() {
        changesUntilFailure = Long.MAX_VALUE;
    }

    public void cutPower(Random random) {
        var all = new TreeSet<>(names.keySet());
        all.addAll(syncedNames.keySet());
        for (String name : all) {
            Inode survivor = (random.nextBoolean() ? names : syncedNames).get(name);
            names.compute(name, (same, old) -> survivor);
        }
        for (Inode inode : names.values()) {
            int shortest = Math.min(inode.synced.length, inode.bytes.length);
            int length = shortest + random.nextInt(Math.abs(inode.bytes.length - inode.synced.length) + 1);
            byte[] left = Arrays.copyOf(inode.synced, length);
            int written = Math.min(length, inode.bytes.length);
            for (int at = 0; at < written; at += SECTOR) {
                if (random.nextInt(4) > 0) {
                    System.arraycopy(inode.bytes, at, left, at, Math.min(SECTOR, written - at));
                }
            }
            inode.bytes = left;
            inode.synced = left;
        }
        syncedNames.clear();
        syncedNames.putAll(names);
    }

    /** The files under a directory. The arrays are never changed in place, by this class or its callers. */
    public Map<String, byte[]> image(String directory) {
        var image = new TreeMap<String, byte[]>();
        under(names, directory).forEach((name, inode) -> image.put(name, inode.bytes));
        return image;
    }

    public void restore(String directory, Map<String, byte[]> image) {
        under(names, directory).clear();
        image.forEach((name, bytes) -> {
            var inode = new Inode();
            inode.bytes = bytes;
            inode.synced = bytes;
            names.put(name, inode);
        });
        under(syncedNames, directory).clear();
        syncedNames.putAll(under(names, directory));
    }

    private static Map<String, Inode> under(NavigableMap<String, Inode> files, String directory) {
        return files.subMap(directory + "/", directory + "0");
    }

    private static boolean isIn(String name, Object directory) {
        return Path.of(name).getParent().toString().equals(directory.toString());
    }

    private void change() throws IOException {
        if (--changesUntilFailure < 0) {
            throw new IOException("the simulated disk has failed");
        }
    }

    private Inode existing(Path path) throws NoSuchFileException {
        Inode inode = names.get(path.toString());
        if (inode == null) {
            throw new NoSuchFileException(path.toString());
        }
        return inode;
    }

    @Override
    public FileChannel newFileChannel(Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
            throws IOException {
        if (options.contains(StandardOpenOption.CREATE_NEW)) {
            change();
            if (names.putIfAbsent(path.toString(), new Inode()) != null) {
                throw new FileAlreadyExistsException(path.toString());
            }
        }
        return new OpenFile(path.toString(), directories.contains(path.toString()) ? null : existing(path));
    }

    @Override
    public SeekableByteChannel newByteChannel(
            Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes) throws IOException {
        return newFileChannel(path, options, attributes);
    }

    @Override
    public DirectoryStream<Path> newDirectoryStream(Path directory, DirectoryStream.Filter<? super Path> filter) {
        List<Path> entries = names.keySet().stream()
                .filter(name -> isIn(name, directory))
                .map(this::path)
                .toList();
        return new DirectoryStream<>() {
            @Override
            public Iterator<Path> iterator() {
                return entries.iterator();
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public void createDirectory(Path directory, FileAttribute<?>... attributes) throws IOException {
        change();
        directories.add(directory.toString());
    }

    @Override
    public void delete(Path path) throws IOException {
        existing(path);
        change();
        names.remove(path.toString());
    }

    @Override
    public void move(Path source, Path target, CopyOption... options) throws IOException {
        change();
        names.put(target.toString(), existing(source));
        names.remove(source.toString());
        checkpointsPublished += target.toString().contains("checkpoint-") ? 1 : 0;
    }

    @Override
    public void checkAccess(Path path, AccessMode... modes) throws IOException {
        if (!directories.contains(path.toString())) {
            existing(path);
        }
    }

    @Override
    public <A extends BasicFileAttributes> A readAttributes(Path path, Class<A> type, LinkOption... options)
            throws IOException {
        boolean directory = directories.contains(path.toString());
        long size = directory ? 0 : existing(path).bytes.length;
        return proxy(type, (self, method, arguments) -> switch (method.getName()) {
            case "isDirectory" -> directory;
            case "isRegularFile" -> !directory;
            case "size" -> size;
            case "lastModifiedTime" -> FileTime.fromMillis(0);
            default -> null;
        });
    }

    private final class OpenFile extends FileChannel {
        private final String name;
        /** Null for a directory. */
        private final Inode inode;

        private int position;

        OpenFile(String name, Inode inode) {
            this.name = name;
            this.inode = inode;
        }

        @Override
        public int read(ByteBuffer target) {
            int count = Math.min(target.remaining(), inode.bytes.length - position);
            if (count <= 0) {
                return -1;
            }
            target.put(inode.bytes, position, count);
            position += count;
            return count;
        }

        @Override
        public int write(ByteBuffer source) throws IOException {
            int count = write(source, position);
            position += count;
            return count;
        }

        /** A long write is taken in parts, so that a failure can fall inside it. */
        @Override
        public int write(ByteBuffer source, long at) throws IOException {
            change();
            int count = Math.min(source.remaining(), 8 * SECTOR);
            inode.bytes = Arrays.copyOf(inode.bytes, Math.max(inode.bytes.length, (int) at + count));
            source.get(inode.bytes, (int) at, count);
            return count;
        }

        @Override
        public FileChannel truncate(long size) throws IOException {
            change();
            inode.bytes = Arrays.copyOf(inode.bytes, (int) Math.min(size, inode.bytes.length));
            return this;
        }

        @Override
        public void force(boolean metadata) throws IOException {
            change();
            if (inode != null) {
                inode.synced = inode.bytes;
                return;
            }
            syncedNames.keySet().removeIf(file -> isIn(file, name));
            names.forEach((file, its) -> syncedNames.compute(file, (same, old) -> isIn(file, name) ? its : old));
        }

        @Override
        public long position() {
            return position;
        }

        @Override
        public FileChannel position(long at) {
            position = (int) at;
            return this;
        }

        @Override
        public long size() {
            return inode.bytes.length;
        }

        @Override
        protected void implCloseChannel() {}

        // The product uses none of these.

        @Override
        public long read(ByteBuffer[] targets, int offset, int length) {
            throw new UnsupportedOperationException();
        }

        @Override
        public int read(ByteBuffer target, long at) {
            throw new UnsupportedOperationException();
        }

        @Override
        public long write(ByteBuffer[] sources, int offset, int length) {
            throw new UnsupportedOperationException();
        }

        @Override
        public long transferTo(long at, long count, WritableByteChannel target) {
            throw new UnsupportedOperationException();
        }

        @Override
        public long transferFrom(ReadableByteChannel source, long at, long count) {
            throw new UnsupportedOperationException();
        }

        @Override
        public MappedByteBuffer map(MapMode mode, long at, long size) {
            throw new UnsupportedOperationException();
        }

        @Override
        public FileLock lock(long at, long size, boolean shared) {
            throw new UnsupportedOperationException();
        }

        @Override
        public FileLock tryLock(long at, long size, boolean shared) {
            throw new UnsupportedOperationException();
        }
    }

    /** A path on this disk, which leaves resolving and comparing to a path of the default file system. */
    private Path wrap(Path plain) {
        return proxy(Path.class, (self, method, arguments) -> {
            if (method.getName().equals("getFileSystem")) {
                return system;
            }
            Object[] unwrapped = Stream.ofNullable(arguments)
                    .flatMap(Stream::of)
                    .map(argument -> argument instanceof Path path ? Path.of(path.toString()) : argument)
                    .toArray();
            Object result = method.invoke(plain, unwrapped);
            return result instanceof Path path ? wrap(path) : result;
        });
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(SimulatedDisk.class.getClassLoader(), new Class<?>[] {type}, handler));
    }

    private final class Names extends FileSystem {
        @Override
        public FileSystemProvider provider() {
            return SimulatedDisk.this;
        }

        @Override
        public Set<String> supportedFileAttributeViews() {
            return Set.of("basic");
        }

        // The product uses none of these.

        @Override
        public void close() {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean isOpen() {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean isReadOnly() {
            throw new UnsupportedOperationException();
        }

        @Override
        public String getSeparator() {
            throw new UnsupportedOperationException();
        }

        @Override
        public Iterable<Path> getRootDirectories() {
            throw new UnsupportedOperationException();
        }

        @Override
        public Iterable<FileStore> getFileStores() {
            throw new UnsupportedOperationException();
        }

        @Override
        public Path getPath(String first, String... more) {
            throw new UnsupportedOperationException();
        }

        @Override
        public PathMatcher getPathMatcher(String pattern) {
            throw new UnsupportedOperationException();
        }

        @Override
        public UserPrincipalLookupService getUserPrincipalLookupService() {
            throw new UnsupportedOperationException();
        }

        @Override
        public WatchService newWatchService() {
            throw new UnsupportedOperationException();
        }
    }

    // The product uses none of these.

    @Override
    public String getScheme() {
        throw new UnsupportedOperationException();
    }

    @Override
    public FileSystem newFileSystem(URI uri, Map<String, ?> environment) {
        throw new UnsupportedOperationException();
    }

    @Override
    public FileSystem getFileSystem(URI uri) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Path getPath(URI uri) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void copy(Path source, Path target, CopyOption... options) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean isSameFile(Path path, Path other) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean isHidden(Path path) {
        throw new UnsupportedOperationException();
    }

    @Override
    public FileStore getFileStore(Path path) {
        throw new UnsupportedOperationException();
    }

    @Override
    public <V extends FileAttributeView> V getFileAttributeView(Path path, Class<V> type, LinkOption... options) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Map<String, Object> readAttributes(Path path, String attributes, LinkOption... options) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void setAttribute(Path path, String attribute, Object value, LinkOption... options) {
        throw new UnsupportedOperationException();
    }
}
