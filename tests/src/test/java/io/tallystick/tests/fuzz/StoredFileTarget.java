package io.tallystick.tests.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.enclave.counter.Endorser;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.NewerFormatException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.crypto.Hmac;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.verifier.RecordHeader;
import io.tallystick.recovery.log.FileLog;
import io.tallystick.recovery.log.VoidedTail;
import io.tallystick.shard.DurableFiles;
import io.tallystick.shard.link.AlarmException;
import io.tallystick.tests.support.BlockFiles;
import io.tallystick.tests.support.Scheduler;
import io.tallystick.tests.support.SimulatedDisk;
import io.tallystick.tests.support.SimulatedShard;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Any bytes in place of a stopped store's log or checkpoint. A start gives an alarm, or the store as it was. */
final class StoredFileTarget implements Target {
    private static final int RAW = 0;
    /** The input is blocks, and gets good checksums. */
    private static final int BLOCKS = 1;
    /** Log records get good tags too, as if the host had the key. That reaches the parsers behind the tag's check. */
    private static final int TAGGED = 2;

    private final SmallStore store = new SmallStore();
    private final Map<String, byte[]> files = store.disk.image("/data");
    private final String name;

    StoredFileTarget(String prefix) throws IOException {
        name = files.keySet().stream()
                .filter(file -> file.startsWith(prefix))
                .findFirst()
                .orElseThrow();
    }

    @Override
    public List<byte[]> seeds() {
        var blocks = new Buffer();
        BlockFiles.split(files.get(name))
                .forEach(block -> blocks.u16(block.length).raw(block));
        return List.of(
                Target.inMode(RAW, files.get(name)),
                Target.inMode(BLOCKS, blocks.toArray()),
                Target.inMode(TAGGED, blocks.toArray()));
    }

    @Override
    public void accept(byte[] input) throws IOException {
        var changed = new TreeMap<>(files);
        changed.put(name, contents(Target.mode(input, name.contains("log") ? 3 : 2), Target.rest(input)));
        var disk = new SimulatedDisk();
        DurableFiles.createDirectory(disk.path("/data"));
        disk.restore("/data", changed);
        var scheduler = new Scheduler();
        var endorser = new Endorser(store.cluster.secret, store.cluster.endorserStates.get(0), state -> {});
        SimulatedShard shard = store.start(disk, endorser, scheduler, new ArrayList<>());
        try {
            shard.start();
            scheduler.runUntil(() -> shard.shard.isServing() || shard.failure != null);
            assertThat(shard.failure).isNull();
            long before = store.cluster.endorsers.get(0).logHead(0).position().lsn();
            assertThat(endorser.logHead(0).position().lsn()).isGreaterThan(before);
        } catch (AlarmException | NewerFormatException refused) {
            try (var log = new FileLog(disk.path("/data"), Runnable::run, () -> {})) {
                log.listUnread(new VoidedTail(disk.path("/evidence")));
            }
        }
    }

    private byte[] contents(int mode, byte[] bytes) {
        if (mode == RAW) {
            return bytes;
        }
        var blocks = new ArrayList<byte[]>();
        for (var in = new Reader(bytes); in.remaining() >= Short.BYTES; ) {
            byte[] block = in.raw(Math.min(in.u16(), in.remaining()));
            if (mode == TAGGED && block.length >= RecordHeader.BYTES) {
                int tagAt = RecordHeader.BYTES - Hmac.TAG_BYTES;
                byte[] body = Sha256.of(Arrays.copyOfRange(block, RecordHeader.BYTES, block.length));
                Hmac key = store.cluster.secret.logKey(0);
                System.arraycopy(key.add(block, 0, tagAt).add(body).tag(), 0, block, tagAt, Hmac.TAG_BYTES);
            }
            blocks.add(block);
        }
        return BlockFiles.join(files.get(name), blocks);
    }
}
