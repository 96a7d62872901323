package io.tallystick.client.receipt;

import io.tallystick.protocol.channel.Alarm;
import io.tallystick.protocol.channel.Statement;
import io.tallystick.protocol.commit.Plan;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.protocol.crypto.Purpose;
import io.tallystick.protocol.request.PartSummary;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntFunction;

/** Statements or an alarm, with signatures that have not been checked yet. */
public sealed interface Signed permits Signed.Stated, Signed.SignedAlarm, Pages {
    byte[] clusterId();

    int shard();

    long era();

    boolean isSignedBy(IntFunction<PublicKey> shardKeys);

    /** A statement. */
    sealed interface Stated extends Signed {
        Statement statement();

        byte[] signature();

        @Override
        default byte[] clusterId() {
            return statement().clusterId;
        }

        @Override
        default int shard() {
            return statement().shard;
        }

        @Override
        default long era() {
            return statement().position.era();
        }

        @Override
        default boolean isSignedBy(IntFunction<PublicKey> shardKeys) {
            return shardKeys.apply(shard()).signed(Purpose.RECEIPT, statement().bytes(), signature());
        }
    }

    /** The result of one operation. */
    record Result(Statement statement, byte[] signature) implements Stated {}

    /** A transaction that committed, with the plan whose digest the statement has in place of a key. */
    record Commit(Statement statement, byte[] nonce, SortedMap<Integer, PartSummary> parts, byte[] signature)
            implements Stated {
        static byte[] planDigest(byte[] nonce, SortedMap<Integer, PartSummary> parts) {
            var digests = new TreeMap<Integer, byte[]>();
            parts.forEach((shard, part) -> digests.put(shard, part.digest()));
            return new Plan(nonce, digests).digest();
        }
    }

    /** An alarm names neither cluster nor shard, but no two shards anywhere have the same key. */
    record SignedAlarm(byte[] clusterId, int shard, Alarm alarm) implements Signed {
        @Override
        public long era() {
            return alarm.era();
        }

        @Override
        public boolean isSignedBy(IntFunction<PublicKey> shardKeys) {
            return alarm.isSignedBy(shardKeys.apply(shard));
        }
    }
}
