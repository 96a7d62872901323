package io.tallystick.protocol.cluster;

import io.tallystick.protocol.bytes.Lines;
import io.tallystick.protocol.bytes.MalformedException;
import java.util.Optional;

/** Where a client's data key is, and which file must be there. */
public final class DataKeyName {
    private final String path;
    private final String id;

    /** A relative path starts from the configuration's directory. An empty id accepts any file. */
    public DataKeyName(String path, String id) {
        if (!path.equals(path.strip()) || path.isEmpty() || path.chars().anyMatch(Character::isISOControl)) {
            throw new MalformedException(
                    "a data key's path cannot hold control characters, or start or end with a space");
        }
        this.path = path;
        this.id = id;
    }

    static Optional<DataKeyName> parse(Lines lines) {
        return lines.at("data-key")
                ? Optional.of(new DataKeyName(
                        lines.take("data-key"), lines.at("data-key-id") ? lines.take("data-key-id") : ""))
                : Optional.empty();
    }

    String text() {
        return "data-key " + path + "\n" + (id.isEmpty() ? "" : "data-key-id " + id + "\n");
    }

    public String path() {
        return path;
    }

    public boolean accepts(String fileId) {
        return id.isEmpty() || id.equals(fileId);
    }
}
