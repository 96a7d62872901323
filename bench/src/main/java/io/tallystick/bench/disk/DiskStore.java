package io.tallystick.bench.disk;

import io.tallystick.bench.load.Sample;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.HashMap;
import java.util.PrimitiveIterator;
import java.util.stream.Stream;

/** A contender that holds more than its memory. */
public interface DiskStore extends Closeable {
    int BATCH = 256;

    /** Writes the records that {@code numbers} gives, in that order. */
    void write(PrimitiveIterator.OfInt numbers);

    /** Uniform reads and overwrites of the first records, for about this long. */
    Sample run(int records, int readPercent, Duration time);

    /** Returns once it has no background work left. */
    void settle();

    /** Counts a file with several names once. */
    static long bytesOnDisk(Path directory) {
        var sizes = new HashMap<Object, Long>();
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.toList()) {
                BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
                sizes.put(attributes.fileKey(), attributes.size());
            }
        } catch (IOException | UncheckedIOException changedMeanwhile) {
            return Files.isDirectory(directory) ? bytesOnDisk(directory) : 0;
        }
        return sizes.values().stream().mapToLong(Long::longValue).sum();
    }
}
