package io.tallystick.owner.backup;

import io.tallystick.protocol.LogHead;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cluster.ClusterSecret;
import io.tallystick.protocol.crypto.Hmac;
import io.tallystick.protocol.crypto.PageTags;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.verifier.CheckpointSeal;
import io.tallystick.protocol.verifier.RecordHeader;
import io.tallystick.recovery.backup.BackupFile;
import io.tallystick.shard.LogSource;
import io.tallystick.shard.checkpoint.CheckpointImage;
import io.tallystick.shard.checkpoint.CheckpointSource;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One shard's history in a backup, as if it had been written under another secret. Each byte is checked under the old secret in the same
 * reading in which it is given its new tag. A verifier of the new secret can then replay the history, and no verifier ever holds both.
 * Whatever is wrong throws a {@link MalformedException}.
 */
public final class RekeyedSection implements CheckpointSource, LogSource {
    /** In a checkpoint seal, the root's tag follows the semantics, the key id and the salt. */
    private static final int ROOT_TAG_AT = 2 * Short.BYTES + PageTags.SALT_BYTES;

    private static final int RESULTS_DIGEST_AT = RecordHeader.BYTES - Hmac.TAG_BYTES - Sha256.BYTES;

    private final BackupFile.Section section;
    private final int shard;
    private final Hmac oldKey;
    private final Hmac newKey;
    private final byte[] oldSeal;
    private final byte[] newSeal;
    private LogHead oldEnd;
    private LogHead newEnd;

    public RekeyedSection(BackupFile.Section section, int shard, ClusterSecret from, ClusterSecret to)
            throws IOException {
        this.section = section;
        this.shard = shard;
        this.oldKey = from.logKey(shard);
        this.newKey = to.logKey(shard);
        this.oldSeal = section.exists() ? BackupCheck.sealOf(from, shard, section) : new byte[0];
        this.newSeal = section.exists() ? reseal(from, to) : new byte[0];
        this.oldEnd =
                section.exists() ? new CheckpointSeal(oldSeal).logHead() : LogHead.start(section.firstClusterFile());
        this.newEnd = oldEnd;
    }

    private byte[] reseal(ClusterSecret from, ClusterSecret to) throws IOException {
        var seal = new CheckpointSeal(oldSeal);
        byte[] body = Arrays.copyOf(oldSeal, oldSeal.length - Hmac.TAG_BYTES);
        // The first release's pages have a public hash, which the verifier checks as it converts them.
        if (!seal.hasHashedPages()) {
            var oldTable = new TableOfPages(from, seal);
            var newTable = new TableOfPages(to, seal);
            section.read(block -> {
                CheckpointImage.unpack(block, oldTable);
                CheckpointImage.unpack(block, newTable);
            });
            // Stops a page that was changed after the backup's check from being given a true tag.
            BackupCheck.require(oldTable.matchesSeal(), shard, BackupCheck.NOT_AS_SEALED);
            System.arraycopy(newTable.root(), 0, body, ROOT_TAG_AT, PageTags.BYTES);
        }
        return new Buffer()
                .raw(body)
                .raw(to.checkpointKey(shard).add(body).tag())
                .toArray();
    }

    /** Whether a replay that has reached there has replayed exactly the history that ends at {@code certified}. */
    public boolean leadsTo(LogHead certified, LogHead reached) {
        return oldEnd.equals(certified) && newEnd.equals(reached);
    }

    @Override
    public boolean exists() {
        return section.exists();
    }

    @Override
    public void read(Consumer<byte[]> reader) throws IOException {
        section.read(block -> reader.accept(
                Arrays.equals(block, 1, block.length, oldSeal, 0, oldSeal.length)
                        ? new Buffer().u8(block[0]).raw(newSeal).toArray()
                        : block));
    }

    @Override
    public byte[] firstClusterFile() {
        return section.firstClusterFile();
    }

    @Override
    public void skipThrough(long lsn) {
        section.skipThrough(lsn);
    }

    @Override
    public byte @Nullable [] read() throws IOException {
        byte[] record = section.read();
        if (record != null) {
            oldEnd = BackupCheck.follow(oldKey, shard, oldEnd, record);
            byte[] header = RecordHeader.make(
                    newKey,
                    RecordHeader.semantics(record),
                    shard,
                    oldEnd.position(),
                    newEnd.tag(),
                    new Sha256()
                            .add(record, RecordHeader.BYTES, record.length - RecordHeader.BYTES)
                            .finish(),
                    Arrays.copyOfRange(record, RESULTS_DIGEST_AT, RESULTS_DIGEST_AT + Sha256.BYTES));
            System.arraycopy(header, 0, record, 0, header.length);
            newEnd = RecordHeader.logHead(record);
        }
        return record;
    }
}
