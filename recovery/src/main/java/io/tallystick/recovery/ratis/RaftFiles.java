package io.tallystick.recovery.ratis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.shard.DurableFiles;
import java.io.IOException;
import java.io.StringReader;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.util.ProtoUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files of one member, and the mends for what a power cut or a full disk leaves in them. On a full disk Ratis 3.3
 * renames an empty file over its term and vote, or over its list of members.
 */
public final class RaftFiles {
    private static final Logger LOG = LoggerFactory.getLogger(RaftFiles.class);
    private static final Pattern NUMBER = Pattern.compile("[0-9]{1,18}");

    private final Path root;
    private final Path current;
    private final Path vote;
    private final Path configuration;

    RaftFiles(Path root) {
        this.root = root;
        this.current = root.resolve("current");
        this.vote = current.resolve("raft-meta");
        this.configuration = current.resolve("raft-meta.conf");
    }

    Path snapshot() {
        return root.resolve("snapshot");
    }

    /** Ratis fills a file with zeros ahead of its entries, and so takes a torn one for damage. */
    void cutTornEntry() throws IOException {
        for (Path file : segments("log_inprogress_")) {
            var segment = new Segment(file);
            if (segment.isTorn()) {
                LOG.warn("The last entry of {} was never written whole, and is cut off", file);
                try (var channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
                    channel.truncate(segment.wholeBytes()).force(true);
                }
            }
        }
    }

    public boolean hasLostItsVote() throws IOException {
        return Files.exists(vote) && Files.size(vote) == 0;
    }

    /**
     * Gives a member that has lost its vote one for itself, so that it votes for no other in that term or an earlier one.
     *
     * @param term above the {@link #highestTerm} of every member, and so above any in which it may have voted
     */
    public void restoreVote(long term, int self) throws IOException {
        DurableFiles.replace(vote, ("term=" + term + "\nvotedFor=" + self + "\n").getBytes(UTF_8), false);
    }

    /** The highest term in its vote, its log or its snapshot; 0 if it has none. */
    public long highestTerm() throws IOException {
        var voted = new Properties();
        voted.load(new StringReader(new String(read(vote), UTF_8)));
        long term = Long.parseLong(voted.getProperty("term", "0"));
        term = Math.max(
                term, newest(Segment::lastEntry).map(LogEntryProto::getTerm).orElse(0L));
        return Files.exists(snapshot())
                ? Math.max(
                        term, Machine.Snapshot.parse(read(snapshot())).point().term())
                : term;
    }

    /** The members by the last change that it applied. Its log may hold a later one. */
    public Set<Integer> members() throws IOException {
        return peers().stream().map(peer -> Member.node(peer.getId())).collect(Collectors.toSet());
    }

    List<RaftPeer> peers() throws IOException {
        byte[] applied = read(configuration);
        LogEntryProto change = applied.length > 0
                ? LogEntryProto.parseFrom(applied)
                : newest(Segment::lastConfiguration).orElse(LogEntryProto.getDefaultInstance());
        return ProtoUtils.toRaftPeers(change.getConfigurationEntry().getPeersList());
    }

    /** Reads the log from its end, and only as far as it must. */
    private Optional<LogEntryProto> newest(Function<Segment, Optional<LogEntryProto>> wanted) throws IOException {
        for (Path file : segments("log_")) {
            Optional<LogEntryProto> found = wanted.apply(new Segment(file));
            if (found.isPresent()) {
                return found;
            }
        }
        return Optional.empty();
    }

    /** Call it before the log is purged of {@code applied}, which may by now be the only list of the members. */
    void keepMembers(Optional<LogEntryProto> applied) throws IOException {
        if (applied.isPresent() && read(configuration).length == 0) {
            DurableFiles.replace(configuration, applied.get().toByteArray(), false);
        }
    }

    long logBytes() throws IOException {
        return segments("log_").stream()
                .mapToLong(file -> file.toFile().length())
                .sum();
    }

    /** Newest first. */
    private List<Path> segments(String prefix) throws IOException {
        if (!Files.isDirectory(current)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(current)) {
            return files.filter(file -> file.getFileName().toString().startsWith(prefix))
                    .sorted(Comparator.comparingLong(RaftFiles::firstIndex).reversed())
                    .toList();
        }
    }

    /** A segment is named {@code log_FIRST-LAST} or {@code log_inprogress_FIRST}. */
    private static long firstIndex(Path segment) {
        Matcher number = NUMBER.matcher(segment.getFileName().toString());
        return number.find() ? Long.parseLong(number.group()) : -1;
    }

    private static byte[] read(Path file) throws IOException {
        try {
            return Files.readAllBytes(file);
        } catch (NoSuchFileException none) {
            return new byte[0];
        }
    }
}
