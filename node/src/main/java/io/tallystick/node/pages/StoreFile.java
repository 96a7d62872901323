package io.tallystick.node.pages;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.node.home.Home;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.Lines;
import io.tallystick.protocol.crypto.Keys;
import io.tallystick.shard.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Optional;

/**
 * The file in which a home records its page store.
 *
 * @param id keeps this home's keys apart from those of others in the same Redis
 */
public record StoreFile(StoreChoice store, String id) {
    private static final String FORMAT = "tallystick-store";
    private static final int ID_BYTES = 6;

    public static StoreFile fresh(StoreChoice store) {
        return new StoreFile(store, Bytes.hex(Keys.random(new SecureRandom(), ID_BYTES)));
    }

    public static Optional<StoreFile> read(Home home) throws IOException {
        return Files.exists(home.storeFile())
                ? Optional.of(Home.parse(home.storeFile(), StoreFile::parse))
                : Optional.empty();
    }

    /** What the home has, changed to {@code wanted} if that is given. Nothing is written. */
    public static StoreFile of(Home home, Optional<StoreChoice> wanted) throws IOException {
        StoreFile own = read(home).orElseGet(() -> fresh(StoreChoice.CHRONICLE));
        return new StoreFile(wanted.orElse(own.store), own.id);
    }

    private static StoreFile parse(String text) {
        var lines = new Lines(text);
        lines.header(FORMAT, 1);
        String id = Bytes.hex(lines.hex(lines.take("id"), ID_BYTES));
        try {
            var file = new StoreFile(StoreChoice.parse(lines.take("store")), id);
            lines.expectEnd();
            return file;
        } catch (IllegalArgumentException e) {
            throw lines.error(String.valueOf(e.getMessage()));
        }
    }

    /** Only the owner can read the file, since it may hold a password. */
    public void write(Home home) throws IOException {
        byte[] text = (FORMAT + " 1\nid " + id + "\nstore " + store.reveal() + "\n").getBytes(UTF_8);
        if (!Files.exists(home.storeFile()) || !Arrays.equals(Files.readAllBytes(home.storeFile()), text)) {
            DurableFiles.replace(home.storeFile(), text, true);
        }
    }
}
