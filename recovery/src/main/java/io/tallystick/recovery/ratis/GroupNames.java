package io.tallystick.recovery.ratis;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.shard.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/**
 * Names the Raft groups, alike on every node. Each of Ratis's messages names its group, and a server refuses one for a
 * group that it lacks. So nodes of different clusters, generations or protocols never trade a vote or an entry.
 *
 * @param generation the topology's hash
 * @param protocol the version of all that nodes say to each other, the entries of their logs included
 */
public record GroupNames(byte[] generation, int protocol) {
    UUID of(int group) {
        Buffer name = new Buffer().raw(generation).i32(group);
        return UUID.nameUUIDFromBytes((protocol == 1 ? name : name.i32(protocol)).toArray());
    }

    /** Where Ratis keeps the group's log and votes. */
    Path directoryIn(Path raft, int group) {
        return raft.resolve(of(group).toString());
    }

    /** Gives the group whatever log and votes it had under an earlier protocol. It can be repeated. */
    public void takeOver(Path raft, int group) throws IOException {
        Path own = directoryIn(raft, group);
        for (int earlier = protocol - 1; earlier >= 1 && !Files.exists(own); earlier--) {
            Path left = new GroupNames(generation, earlier).directoryIn(raft, group);
            if (Files.exists(left)) {
                DurableFiles.rename(left, own);
            }
        }
    }
}
