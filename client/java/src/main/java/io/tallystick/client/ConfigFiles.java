package io.tallystick.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.client.secrecy.ClientEncryption;
import io.tallystick.client.secrecy.DataKeys;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.cluster.Address;
import io.tallystick.protocol.cluster.ClientConfig;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.DataKeyName;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Reads a client's configuration, and the data key that it names. */
final class ConfigFiles {
    private ConfigFiles() {}

    static ClientEncryption encryption(Path config, DataKeyName name, ClusterFile cluster) {
        Path file = config.resolveSibling(name.path());
        try {
            DataKeys keys = DataKeys.read(file);
            if (!name.accepts(keys.id())) {
                throw new DataKeyException(file + " is not the data key that " + config
                        + " was set up with; put that file back, or run 'tally data-key use FILE'");
            }
            var encryption = new ClientEncryption(file, keys);
            // Stops keys that are meant to be kept or append-only from being stored under names that are neither.
            if (encryption.hidesKeys() && cluster.keeps().stream().anyMatch(keep -> keep.prefix().length > 0)) {
                throw new DataKeyException(
                        file + " hides keys, so they would not fall under the prefixes that this store keeps;"
                                + " use a data key that does not hide keys, or have the owner keep only the empty prefix");
            }
            return encryption;
        } catch (IOException e) {
            throw new DataKeyException(String.valueOf(e.getMessage()));
        }
    }

    static ClientConfig read(Path path) throws IOException {
        try (InputStream in = Files.newInputStream(path)) {
            return ClientConfig.parse(new String(in.readNBytes(2 * Limits.CLUSTER_FILE_BYTES), UTF_8));
        } catch (MalformedException e) {
            throw new IOException(
                    path + " is not a valid client.conf (" + e.getMessage()
                            + "); get a fresh copy from the cluster's owner",
                    e);
        }
    }

    /** Rereads only the addresses, because a server writes its port into its home's file each time it starts. */
    static List<Address> currentAddresses(Path path, ClientConfig first) {
        ClientConfig current;
        try {
            current = read(path);
        } catch (IOException goneOrBeingReplaced) {
            current = first;
        }
        return current.contact().addresses();
    }
}
