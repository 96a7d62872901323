package io.tallystick.client;

import io.tallystick.client.receipt.ReceiptJson;
import io.tallystick.client.receipt.Signed;
import io.tallystick.protocol.Era;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.NewerFormatException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.channel.Statement;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.crypto.Sha256;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/**
 * A verifier's signed statement of a final result, or of an alarm. Every instance has had its signature checked. Anyone
 * can {@link #check} its {@link #toJson JSON} with the public cluster file, and needs no server or key.
 *
 * <p>It says what was true at its {@link #position}, not what is true now. With a data key, its key and hash are of what
 * the server stores.
 */
public final class Receipt {
    /** What a receipt is for. Later releases may add kinds. */
    public enum Kind {
        /** The key had this value and version. */
        READ,
        /** The key had no value. */
        ABSENCE,
        /** The key was given this value and version. */
        WRITE,
        /** The key had a value, and the request of this version removed it. */
        DELETE,
        /** The verifier caught its host, and stopped. */
        ALARM
    }

    private final Signed signed;
    private final Topology topology;

    /** Throws unless the shard's verifier signed it. */
    Receipt(Signed signed, Topology topology) {
        if (!Arrays.equals(signed.clusterId(), topology.clusterId())) {
            throw new BadReceiptException("it names another cluster than the cluster file does");
        }
        if (signed.shard() < 0
                || signed.shard() >= topology.shards().size()
                || !signed.isSignedBy(topology.shards().get(signed.shard()))) {
            throw new BadReceiptException("its shard's verifier did not sign it, so it was changed or made up");
        }
        this.signed = signed;
        this.topology = topology;
    }

    /**
     * Checks a receipt offline. The result is only as good as the cluster file, so get that from the owner.
     *
     * @throws BadReceiptException if the text is not a receipt of that cluster, or has been changed
     * @throws IOException if the cluster file cannot be read or is not valid, or the receipt is from a later release
     */
    public static Receipt check(String json, Path clusterFile) throws IOException {
        Topology topology;
        try (InputStream in = Files.newInputStream(clusterFile)) {
            topology = ClusterFile.parse(in.readNBytes(Limits.CLUSTER_FILE_BYTES + 1))
                    .topology();
        } catch (MalformedException e) {
            throw new IOException(
                    clusterFile + " is not a valid cluster.conf (" + e.getMessage()
                            + "); get a copy from the cluster's owner",
                    e);
        }
        try {
            return new Receipt(ReceiptJson.read(json), topology);
        } catch (NewerFormatException e) {
            throw new IOException(e.getMessage(), e);
        } catch (MalformedException e) {
            throw new BadReceiptException(String.valueOf(e.getMessage()));
        }
    }

    public Kind kind() {
        return statement()
                .map(said -> Kind.values()[said.kind - Statement.READ])
                .orElse(Kind.ALARM);
    }

    /** The cluster's id, in hexadecimal. */
    public String cluster() {
        return Bytes.hex(signed.clusterId());
    }

    public int shard() {
        return signed.shard();
    }

    /** Empty for an alarm. */
    public Optional<byte[]> key() {
        return statement().map(said -> said.key.clone());
    }

    /** Whether it is for exactly this key. A receipt for any other is just as valid, so compare it. */
    public boolean isOfKey(byte[] key) {
        return statement().filter(said -> Arrays.equals(said.key, key)).isPresent();
    }

    /** The value's SHA-256, for a read or a write. */
    public Optional<byte[]> valueHash() {
        return statement().map(said -> said.valueHash.clone()).filter(hash -> hash.length > 0);
    }

    /** Whether it is for a read or write of exactly this value. */
    public boolean isOfValue(byte[] value) {
        return valueHash().filter(hash -> Arrays.equals(hash, Sha256.of(value))).isPresent();
    }

    /** Empty for an absence or an alarm. */
    public Optional<Version> version() {
        return statement().filter(said -> said.version.length > 0).map(said -> Version.read(new Reader(said.version)));
    }

    /**
     * Generation, incarnation and log record, such as {@code 1.4.2051}. A write is in that record; a read came during or
     * just after it. An alarm has only the first two numbers.
     */
    public String position() {
        return statement().map(said -> said.position.toString()).orElseGet(() -> Era.toString(signed.era()));
    }

    /** For an alarm, the name of the check that failed, as in {@link IntegrityViolationException#code}. */
    public Optional<String> violation() {
        return signed instanceof Signed.SignedAlarm last
                ? Optional.of(last.alarm().violation())
                : Optional.empty();
    }

    /**
     * Whether it is of the generation that the cluster file names. If not, the owner has restored or recovered the store
     * in between, and the later history may lack what the earlier had.
     */
    public boolean isOfSameGeneration() {
        return statement()
                .map(said -> Arrays.equals(said.topologyHash, topology.hash()))
                .orElseGet(() -> Era.generation(signed.era()) == topology.generation());
    }

    /** Where the cluster file says that verifiers run, and so who else could have signed: {@code embedded}, {@code process} or {@code occlum}. */
    public String placement() {
        return topology.placement().label();
    }

    /** The form to keep, and to give to others. */
    public String toJson() {
        return ReceiptJson.write(signed);
    }

    @Override
    public String toString() {
        return kind().name().toLowerCase(Locale.ROOT) + " on shard " + shard() + " at " + position();
    }

    private Optional<Statement> statement() {
        return signed instanceof Signed.Result result ? Optional.of(result.statement()) : Optional.empty();
    }
}
