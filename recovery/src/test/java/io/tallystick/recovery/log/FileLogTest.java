package io.tallystick.recovery.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.protocol.bytes.NewerFormatException;
import io.tallystick.recovery.file.BlockFormat;
import io.tallystick.recovery.file.ShardFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileLogTest {
    private final ArrayDeque<Runnable> syncs = new ArrayDeque<>();

    @TempDir
    Path directory;

    @Test
    void recordsThatQueueTogetherShareOneSync() throws IOException {
        try (FileLog log = open()) {
            log.beginAppending();
            for (int lsn = 1; lsn <= 3; lsn++) {
                log.append(lsn, new byte[] {(byte) lsn}, new byte[9]);
            }
            assertThat(log.durableLsn()).isZero();
            assertThat(syncs).hasSize(1);
            syncs.remove().run();
            assertThat(log.durableLsn()).isEqualTo(3);
            assertThat(log.pendingBytes()).isZero();
        }
        assertThat(reopenAndAppend()).containsExactly(1, 2, 3);
    }

    @Test
    void tailTornAtAnyByteIsCutOffAndTheLogGoesOn() throws IOException {
        reopenAndAppend(1);
        reopenAndAppend(2, 3);
        Path last = new ShardFiles(directory).segment(2);
        byte[] whole = Files.readAllBytes(last);
        int recordBytes = (whole.length - BlockFormat.HEADER_BYTES) / 2;
        for (int kept = 0; kept < whole.length; kept++) {
            for (int size : new int[] {kept, whole.length + 100}) {
                Files.write(last, Arrays.copyOf(Arrays.copyOf(whole, kept), size));
                List<Integer> expected = kept < whole.length - recordBytes ? List.of(1) : List.of(1, 2);
                assertThat(reopenAndAppend(9)).as("%d bytes kept", kept).isEqualTo(expected);
                assertThat(reopenAndAppend()).hasSize(expected.size() + 1).endsWith(9);
                Files.delete(new ShardFiles(directory).segment(9));
            }
        }
    }

    @Test
    void segmentsAfterADamagedOneAreKeptAsEvidence() throws IOException {
        reopenAndAppend(1, 2);
        reopenAndAppend(3);
        var files = new ShardFiles(directory);
        byte[] damaged = Files.readAllBytes(files.segment(1));
        damaged[damaged.length - 1] ^= 1;
        Files.write(files.segment(1), damaged);
        assertThat(reopenAndAppend()).containsExactly(1);
        assertThat(files.evidence(3).resolve(files.segment(1).getFileName())).hasBinaryContent(damaged);
        assertThat(files.evidence(3).resolve(files.segment(3).getFileName())).exists();
    }

    @Test
    void zerosAheadOfABusyLogAreNoDamageAndAreLeftOnlyInTheLastSegment() throws IOException {
        var files = new ShardFiles(directory);
        long recordBytes = BlockFormat.BLOCK_HEADER_BYTES + 1L;
        try (FileLog log = open()) {
            log.beginAppending();
            for (int lsn = 1; lsn <= 120; lsn++) {
                if (lsn == 101) {
                    log.startSegment();
                }
                log.append(lsn, new byte[] {(byte) lsn}, new byte[0]);
                syncs.remove().run();
            }
        }
        assertThat(files.segment(1)).hasSize(BlockFormat.HEADER_BYTES + 100 * recordBytes);
        byte[] last = Files.readAllBytes(files.segment(101));
        assertThat(last.length).isGreaterThan(60_000);
        assertThat(damageAtTheEnd()).isEmpty();

        last[last.length - 1] = 1;
        Files.write(files.segment(101), last);
        assertThat(damageAtTheEnd()).isPresent();
        assertThat(reopenAndAppend(121)).hasSize(120);
        assertThat(reopenAndAppend()).hasSize(121);
    }

    private Optional<String> damageAtTheEnd() throws IOException {
        try (FileLog log = open()) {
            while (log.read() != null) {
                // Only the end matters.
            }
            return log.damage();
        }
    }

    @Test
    void failedWriteNeverBecomesDurable() throws IOException {
        try (FileLog log = open()) {
            log.beginAppending();
            Files.createDirectory(new ShardFiles(directory).segment(1));
            for (int lsn = 1; lsn <= 2; lsn++) {
                log.append(lsn, new byte[1], new byte[0]);
                syncs.remove().run();
                assertThatThrownBy(log::durableLsn).isInstanceOf(UncheckedIOException.class);
            }
        }
    }

    @Test
    void newerFormatIsRefusedByName() throws IOException {
        Files.write(new ShardFiles(directory).segment(1), new BlockFormat("log", "TALLYLOG", 3, 0).header());
        try (FileLog log = open()) {
            assertThatThrownBy(log::read)
                    .isInstanceOf(NewerFormatException.class)
                    .hasMessageContaining("log format 3");
        }
    }

    private FileLog open() throws IOException {
        return new FileLog(directory, syncs::add, () -> {});
    }

    /** Returns the LSNs that were there before. */
    private List<Integer> reopenAndAppend(int... lsns) throws IOException {
        var found = new ArrayList<Integer>();
        try (FileLog log = open()) {
            for (byte[] record = log.read(); record != null; record = log.read()) {
                found.add((int) record[0]);
            }
            log.beginAppending();
            for (int lsn : lsns) {
                log.append(lsn, new byte[] {(byte) lsn}, new byte[] {7, 7});
                syncs.remove().run();
            }
        }
        return found;
    }
}
