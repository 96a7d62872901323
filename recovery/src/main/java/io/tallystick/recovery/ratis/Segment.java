package io.tallystick.recovery.ratis;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.tallystick.protocol.bytes.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;

/**
 * One file of Ratis's log, read as far as its entries are whole.
 *
 * <pre>
 * "RaftLog1" | (length:varint | entry | CRC-32C of those:i32)* | zeros
 * </pre>
 */
final class Segment {
    private static final byte[] HEADER = "RaftLog1".getBytes(US_ASCII);
    /** An entry starts with its term and then its index, each after the protobuf tag of its field. */
    private static final int TERM_TAG = 0x08;

    private static final int INDEX_TAG = 0x10;

    private record Whole(LogEntryProto entry, int end) {}

    private final byte[] bytes;
    private Optional<LogEntryProto> last = Optional.empty();
    private Optional<LogEntryProto> lastConfiguration = Optional.empty();
    private int wholeBytes;

    Segment(Path file) throws IOException {
        bytes = Files.readAllBytes(file);
        if (Arrays.equals(Arrays.copyOf(bytes, HEADER.length), HEADER)) {
            wholeBytes = HEADER.length;
            for (Optional<Whole> next = entryAt(wholeBytes); next.isPresent(); next = entryAt(wholeBytes)) {
                last = next.map(Whole::entry);
                if (next.get().entry.hasConfigurationEntry()) {
                    lastConfiguration = last;
                }
                wholeBytes = next.get().end;
            }
        }
    }

    Optional<LogEntryProto> lastEntry() {
        return last;
    }

    Optional<LogEntryProto> lastConfiguration() {
        return lastConfiguration;
    }

    /** Where its last whole entry ends. */
    int wholeBytes() {
        return wholeBytes;
    }

    /**
     * Whether part of one more write follows, and nothing whole after that. Damage with a whole entry behind it may be to
     * something that was acknowledged, and is not for this node to cut off.
     */
    boolean isTorn() {
        return wholeBytes > 0
                && IntStream.range(wholeBytes, bytes.length).anyMatch(at -> bytes[at] != 0)
                && IntStream.range(wholeBytes, bytes.length)
                        .noneMatch(at -> entryAt(at).isPresent());
    }

    private Optional<Whole> entryAt(int at) {
        if (at == bytes.length || bytes[at] == 0) {
            return Optional.empty();
        }
        try {
            CodedInputStream in = CodedInputStream.newInstance(bytes, at, bytes.length - at);
            int length = in.readRawVarint32();
            int start = at + in.getTotalBytesRead();
            if (length <= 0 || length > bytes.length - start - Integer.BYTES || !startsLikeAnEntry(in)) {
                return Optional.empty();
            }
            var checksum = new CRC32C();
            checksum.update(bytes, at, start + length - at);
            return (int) checksum.getValue() == Bytes.i32(bytes, start + length)
                    ? Optional.of(new Whole(
                            LogEntryProto.parser().parseFrom(bytes, start, length), start + length + Integer.BYTES))
                    : Optional.empty();
        } catch (IOException noEntry) {
            return Optional.empty();
        }
    }

    /** Saves a checksum at nearly every offset of a torn entry. Protobuf leaves out an index of 0, which only a first has. */
    private boolean startsLikeAnEntry(CodedInputStream in) throws IOException {
        return in.readRawByte() == TERM_TAG
                && in.readRawVarint64() > 0
                && (in.readRawByte() == INDEX_TAG || last.isEmpty());
    }
}
