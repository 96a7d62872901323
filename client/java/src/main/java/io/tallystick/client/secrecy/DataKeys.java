package io.tallystick.client.secrecy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Lines;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.crypto.Keys;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A data key file: the keys that values may be encrypted with, newest last, and perhaps one that hides keys. */
public final class DataKeys {
    private static final String FORMAT = "tallystick-data-key";
    private static final int ID_BYTES = 8;
    private static final int MAX_FILE_BYTES = 1 << 20;

    private final String id;
    private final byte @Nullable [] hiding;
    private final List<byte[]> keys;

    private DataKeys(String id, byte @Nullable [] hiding, List<byte[]> keys) {
        this.id = id;
        this.hiding = hiding;
        this.keys = List.copyOf(keys);
    }

    public static DataKeys generate(boolean hideKeys, SecureRandom random) {
        return new DataKeys(
                Bytes.hex(Keys.random(random, ID_BYTES)),
                hideKeys ? Keys.random(random, Keys.BYTES) : null,
                List.of(Keys.random(random, Keys.BYTES)));
    }

    /** The message of a failure names the file and the remedy. */
    public static DataKeys read(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return parse(new Lines(new String(in.readNBytes(MAX_FILE_BYTES), UTF_8)));
        } catch (IOException | MalformedException e) {
            String problem = e instanceof NoSuchFileException
                    ? "is missing"
                    : e instanceof IOException ? "cannot be read" : "is not valid (" + e.getMessage() + ")";
            throw new IOException(
                    "the data key file " + file + " " + problem + "; copy it from a client that has it", e);
        }
    }

    private static DataKeys parse(Lines lines) {
        lines.header(FORMAT, 1);
        String id = Bytes.hex(lines.hex(lines.take("id"), ID_BYTES));
        byte[] hiding = lines.at("hide-keys") ? lines.hex(lines.take("hide-keys"), Keys.BYTES) : null;
        var keys = new ArrayList<byte[]>();
        do {
            keys.add(lines.hex(lines.take("key"), Keys.BYTES));
        } while (lines.at("key"));
        lines.expectEnd();
        return new DataKeys(id, hiding, keys);
    }

    /** A copy with a new key added, which encrypts all later writes. */
    public DataKeys rotated(SecureRandom random) {
        var more = new ArrayList<>(keys);
        more.add(Keys.random(random, Keys.BYTES));
        return more.stream().map(DataKeys::numberOf).distinct().count()
                        == keys.stream().map(DataKeys::numberOf).distinct().count()
                ? rotated(random)
                : new DataKeys(id, hiding, more);
    }

    /** Identifies the file, and stays the same when keys are added. The id is not secret. */
    public String id() {
        return id;
    }

    public boolean hidesKeys() {
        return hiding != null;
    }

    public int size() {
        return keys.size();
    }

    byte @Nullable [] hiding() {
        return hiding;
    }

    List<byte[]> keys() {
        return keys;
    }

    /** The number by which a stored value names the key that encrypted it. */
    static int numberOf(byte[] key) {
        return Bytes.i32(Keys.derive(key, new byte[0], "data key number"), 0);
    }

    public String revealText() {
        return FORMAT + " 1\nid " + id + "\n" + (hiding == null ? "" : "hide-keys " + Bytes.hex(hiding) + "\n")
                + keys.stream().map(key -> "key " + Bytes.hex(key) + "\n").collect(Collectors.joining());
    }
}
