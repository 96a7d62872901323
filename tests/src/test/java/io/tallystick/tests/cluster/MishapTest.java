package io.tallystick.tests.cluster;

import static io.tallystick.tests.support.TestCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tallystick.client.LimitExceededException;
import io.tallystick.client.Tallystick;
import io.tallystick.node.peer.ClusterView;
import io.tallystick.node.peer.Peers;
import io.tallystick.recovery.ratis.Member;
import io.tallystick.tests.support.Eventually;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.SmallDisk;
import io.tallystick.tests.support.Writer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Three real nodes come back by themselves from power cuts and full disks, with every write that they acknowledged. */
@Tag("long")
class MishapTest extends HomeFixture {
    private interface Mishap {
        void befall(Path file) throws IOException;
    }

    private Processes cluster;
    private final List<SmallDisk> disks = new ArrayList<>();

    @BeforeEach
    void create() {
        cluster = new Processes(home, 3, "--shards", "1");
    }

    @AfterEach
    void stop() throws IOException {
        cluster.close();
        disks.forEach(SmallDisk::close);
        cluster.assertNoAlarm();
    }

    @Test
    void tornLastEntryOnOneNodeAMajorityAndAll() throws Exception {
        strikeOneThenTwoThenAll("log_inprogress_.*", MishapTest::tear);
        assertThat(cluster.log(2)).contains("was never written whole").doesNotContain("This node joins");
    }

    @Test
    void emptiedVoteOnOneNodeAMajorityAndAll() throws Exception {
        strikeOneThenTwoThenAll("raft-meta", file -> Files.write(file, new byte[0]));
        assertThat(cluster.logs())
                .contains("has heard every member of shard 0", "has heard every member of the counter");
    }

    @Test
    void lostVoteIsNotGuessedWhileAMemberIsSilent() throws Exception {
        cluster.restore();
        tally.succeed("put", "alice", "100");
        cluster.kill(0, 1, 2);
        strike("raft-meta", file -> Files.write(file, new byte[0]), 0, 1);
        cluster.start(0, 1);
        tally.assertExits(4, "cluster", "status", "--wait", "5s");
        assertThat(files(0, "raft-meta")).allSatisfy(vote -> assertThat(vote).isEmptyFile());
        cluster.restore();
        assertThat(tally.succeed("get", "alice")).isEqualTo("100\n");
    }

    /** Only the leader has the entry that begins the removal, so only it can win the election after the power cut. */
    @Test
    void nodeIsTakenInAgainAfterAPowerCutInTheMiddleOfItsRemoval() throws Exception {
        cluster.restore();
        tally.succeed("put", "alice", "100");
        ClusterView before = cluster.view();
        int leader = before.leader(Member.COUNTER).orElseThrow();
        int removed = (leader + 1) % 3;
        int other = (leader + 2) % 3;
        try (var peers = new Peers(home.readClusterFile().topology(), before.layout(), Optional.empty())) {
            assertThat(peers.view(List.of(leader), Duration.ofSeconds(5)).nodes())
                    .containsKey(leader);
            cluster.kill(removed, other);
            var unused = peers.evict(leader, Member.COUNTER, removed);
            Thread.sleep(500);
        }
        cluster.kill(leader);
        cluster.start(leader, other);
        awaitAWrite();
        cluster.restore();
        assertThat(tally.succeed("get", "alice")).isEqualTo("100\n");
    }

    @Test
    void fullDisksRefuseWritesServeReadsAndResume() throws Exception {
        moveOntoSmallDisks();
        cluster.restore();
        try (Tallystick client = cluster.client()) {
            client.put("alice", "100");
            // The leader has room, and must know that its followers have none.
            fill(disks.subList(1, 3));
            Eventually.holds(
                    "the status says so",
                    () -> tally.run("cluster", "status").err().contains("short of disk"));
            Eventually.holds(
                    "values are refused",
                    () -> catchThrowable(() -> client.replace(bytes("nobody"), new byte[0]))
                            instanceof LimitExceededException);
            assertThat(client.get("alice").value()).isPresent();
            freeDisks();
        }
        try (var writer = new Writer(home, 2000)) {
            writer.await(100);
            keepFull(Duration.ofSeconds(8));
            freeDisks();
            writer.await(100);

            // Now the nodes also start, and hold elections, with no byte to spare.
            fill(disks);
            cluster.kill(0, 1, 2);
            cluster.start(0, 1, 2);
            keepFull(Duration.ofSeconds(3));
            freeDisks();
            writer.await(100);
            cluster.awaitSettled();
            writer.audit();
        }
    }

    @Test
    void electionOnFullDisksIsHeldAgainOnceThereIsRoom() throws Exception {
        moveOntoSmallDisks();
        cluster.restore();
        tally.succeed("put", "alice", "100");
        int leader = cluster.leaderOf(0);
        fill(disks);
        cluster.signal(leader, "STOP");
        keepFull(Duration.ofSeconds(8));
        cluster.signal(leader, "CONT");
        keepFull(Duration.ofSeconds(5));
        freeDisks();
        cluster.awaitSettled();
        awaitAWrite();
        assertThat(tally.succeed("get", "alice")).isEqualTo("100\n");
    }

    private void awaitAWrite() {
        Eventually.holds("a write is taken", () -> tally.run("put", "bob", "7").code() == 0);
    }

    private void moveOntoSmallDisks() throws Exception {
        for (int node = 0; node < 3; node++) {
            disks.add(new SmallDisk(directory, home.node(node), 64));
        }
    }

    private void keepFull(Duration time) throws Exception {
        for (long end = System.nanoTime() + time.toNanos(); System.nanoTime() - end < 0; Thread.sleep(50)) {
            fill(disks);
        }
    }

    private static void fill(List<SmallDisk> disks) throws IOException {
        for (SmallDisk disk : disks) {
            disk.fill();
        }
    }

    private void freeDisks() throws IOException {
        for (SmallDisk disk : disks) {
            disk.free();
        }
    }

    private void strikeOneThenTwoThenAll(String name, Mishap mishap) throws Exception {
        cluster.restore();
        try (var writer = new Writer(home, 100)) {
            for (int victims = 1; victims <= 3; victims++) {
                writer.await(50);
                int[] nodes = IntStream.range(0, victims).toArray();
                cluster.kill(nodes);
                strike(name, mishap, nodes);
                cluster.restore();
            }
            writer.await(50);
            writer.audit();
        }
    }

    private void strike(String name, Mishap mishap, int... nodes) throws IOException {
        for (int node : nodes) {
            for (Path file : files(node, name)) {
                mishap.befall(file);
            }
        }
    }

    private List<Path> files(int node, String name) throws IOException {
        try (Stream<Path> all = Files.walk(home.node(node).raft())) {
            List<Path> found = all.filter(file -> file.getFileName().toString().matches(name))
                    .toList();
            assertThat(found).isNotEmpty();
            return found;
        }
    }

    /** Begins one more entry, of 100 bytes, in the zeros that Ratis writes ahead. */
    private static void tear(Path segment) throws IOException {
        byte[] bytes = Files.readAllBytes(segment);
        int end = "RaftLog1".length();
        while (end < bytes.length && bytes[end] != 0) {
            var in = CodedInputStream.newInstance(bytes, end, bytes.length - end);
            end += in.readRawVarint32() + in.getTotalBytesRead() + Integer.BYTES;
        }
        byte[] torn = Arrays.copyOf(bytes, Math.max(bytes.length, end + 4096));
        Arrays.fill(torn, end, end + 40, (byte) 100);
        Files.write(segment, torn);
    }
}
