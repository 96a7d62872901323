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
import io.tallystick.protocol.request.PartSummary;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * A verifier's signed statement of a final result, or of an alarm. The signature of every instance has been checked.
 * Anyone can {@link #check} a receipt's {@link #toJson JSON} with the public cluster file, without a server or a key.
 *
 * <p>A receipt states what was true at its {@link #position}, not what is true now. If the client has a data key, the
 * receipt's key and value hash are those of the stored, encrypted form.
 */
public final class Receipt {
    /** What a receipt states. Later releases may add kinds. */
    public enum Kind {
        /** The key had this value and version. */
        READ,
        /** The key had no value. */
        ABSENCE,
        /** The key was given this value and version. */
        WRITE,
        /** The key had a value, and the request with this version deleted it. */
        DELETE,
        /** The verifier detected an integrity violation by its host, and stopped. */
        ALARM,
        /** A transaction committed, and made all of {@link Receipt#writes} under this version. */
        TRANSACTION
    }

    /** One put or delete of a transaction. */
    public static final class Write {
        private final int shard;
        private final PartSummary.Write write;

        private Write(int shard, PartSummary.Write write) {
            this.shard = shard;
            this.write = write;
        }

        public int shard() {
            return shard;
        }

        public byte[] key() {
            return write.key.clone();
        }

        /** The value's SHA-256, or empty for a delete. */
        public Optional<byte[]> valueHash() {
            return Optional.of(write.valueHash.clone()).filter(hash -> hash.length > 0);
        }

        /** Whether it is a put of exactly this value. */
        public boolean isOfValue(byte[] value) {
            return Arrays.equals(write.valueHash, Sha256.of(value));
        }

        @Override
        public String toString() {
            return (write.valueHash.length > 0 ? "put" : "delete") + " on shard " + shard;
        }
    }

    private final Signed signed;
    private final Topology topology;

    /** Throws a {@link BadReceiptException} unless the shard's verifier signed the statement. */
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
     * Checks a receipt offline. The check trusts the cluster file, so get that file from the cluster's owner.
     *
     * @throws BadReceiptException if the text is not a receipt of that cluster, or has been changed
     * @throws IOException if the cluster file cannot be read or is not valid, or the receipt is from a later release
     */
    public static Receipt check(String json, Path clusterFile) throws IOException {
        ClusterFile cluster;
        try (InputStream in = Files.newInputStream(clusterFile)) {
            cluster = ClusterFile.parse(in.readNBytes(Limits.CLUSTER_FILE_BYTES + 1));
        } catch (MalformedException e) {
            throw new IOException(
                    clusterFile + " is not a valid cluster.conf (" + e.getMessage()
                            + "); get a copy from the cluster's owner",
                    e);
        }
        try {
            return new Receipt(ReceiptJson.read(json), cluster.topology());
        } catch (NewerFormatException e) {
            throw new IOException(e.getMessage(), e);
        } catch (MalformedException e) {
            throw new BadReceiptException(String.valueOf(e.getMessage()));
        }
    }

    public Kind kind() {
        return statement()
                .map(said -> said.kind == Statement.TRANSACTION
                        ? Kind.TRANSACTION
                        : Kind.values()[said.kind - Statement.READ])
                .orElse(Kind.ALARM);
    }

    /** The cluster's id, in hexadecimal. */
    public String cluster() {
        return Bytes.hex(signed.clusterId());
    }

    public int shard() {
        return signed.shard();
    }

    /** The key that the receipt is about, or empty for an alarm or a transaction. */
    public Optional<byte[]> key() {
        return statement().filter(said -> said.kind != Statement.TRANSACTION).map(said -> said.key.clone());
    }

    /** Whether the receipt is about this key. Check this, because a receipt for another key is just as valid. */
    public boolean isOfKey(byte[] key) {
        return key().filter(own -> Arrays.equals(own, key)).isPresent()
                || writes().stream().anyMatch(write -> Arrays.equals(write.write.key, key));
    }

    /** All the writes of a transaction, shard by shard and in the order made. Other kinds of receipt have none. */
    public List<Write> writes() {
        var writes = new ArrayList<Write>();
        if (signed instanceof Signed.Commit commit) {
            commit.parts().forEach((shard, part) -> part.writes.forEach(write -> writes.add(new Write(shard, write))));
        }
        return Collections.unmodifiableList(writes);
    }

    /**
     * The time of the write or read. It is the client's own time or the shard's clock, whichever was later, so it is far from true
     * only if a client and the host both lied. Empty for an alarm, and for a receipt that a client of the first release asked for.
     */
    public Optional<Instant> time() {
        return statement().filter(said -> said.time != 0).map(said -> Instant.EPOCH.plus(said.time, ChronoUnit.MICROS));
    }

    /** The name that the cluster file gave the client which made the call. Empty whenever {@link #time} is. */
    public Optional<String> client() {
        return statement().filter(said -> said.time != 0).map(said -> said.client);
    }

    /** The value's SHA-256, for a read or a write. */
    public Optional<byte[]> valueHash() {
        return statement().map(said -> said.valueHash.clone()).filter(hash -> hash.length > 0);
    }

    /** Whether the receipt shows that this key had, or was given, exactly this value. Of a transaction's writes to a key, the last counts. */
    public boolean isOf(byte[] key, byte[] value) {
        return writes().stream()
                .filter(write -> Arrays.equals(write.write.key, key))
                .reduce((earlier, later) -> later)
                .map(last -> last.isOfValue(value))
                .orElseGet(() -> isOfKey(key) && isOfValue(value));
    }

    /** Whether the receipt is for a read or write of exactly this value. For a transaction, use {@link #isOf}. */
    public boolean isOfValue(byte[] value) {
        return valueHash().filter(hash -> Arrays.equals(hash, Sha256.of(value))).isPresent();
    }

    /** The version that was read or written, or empty for an absence or an alarm. */
    public Optional<Version> version() {
        return statement().filter(said -> said.version.length > 0).map(said -> Version.read(new Reader(said.version)));
    }

    /**
     * The generation, incarnation and log record, such as {@code 1.4.2051}. A write is in that record, and a read ran
     * during or just after that record. A transaction was decided in that record of its highest shard, or earlier. An alarm's position has only the first two numbers.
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
     * Whether the receipt is from the generation that the cluster file names. If not, the owner has restored or
     * recovered the store between the two, and the later history may lack writes that the earlier one had.
     */
    public boolean isOfSameGeneration() {
        return statement()
                .map(said -> Arrays.equals(said.topologyHash, topology.hash()))
                .orElseGet(() -> Era.generation(signed.era()) == topology.generation());
    }

    /**
     * Where the cluster file says that verifiers run: {@code embedded}, {@code process} or {@code occlum}. The
     * placement determines who besides the verifier could have signed.
     */
    public String placement() {
        return topology.placement().label();
    }

    /** The receipt as JSON, which is the form to store and to give to others. */
    public String toJson() {
        return ReceiptJson.write(signed);
    }

    @Override
    public String toString() {
        return kind().name().toLowerCase(Locale.ROOT) + " on shard " + shard() + " at " + position();
    }

    private Optional<Statement> statement() {
        return signed instanceof Signed.Stated stated ? Optional.of(stated.statement()) : Optional.empty();
    }
}
