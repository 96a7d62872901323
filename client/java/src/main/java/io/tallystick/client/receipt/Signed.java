package io.tallystick.client.receipt;

import io.tallystick.protocol.channel.Alarm;
import io.tallystick.protocol.channel.Statement;
import io.tallystick.protocol.crypto.PublicKey;
import io.tallystick.protocol.crypto.Purpose;

/** A statement or an alarm with its verifier's signature, which has not been checked yet. */
public sealed interface Signed {
    byte[] clusterId();

    int shard();

    long era();

    boolean isSignedBy(PublicKey shardKey);

    /** The result of one operation. */
    record Result(Statement statement, byte[] signature) implements Signed {
        @Override
        public byte[] clusterId() {
            return statement.clusterId;
        }

        @Override
        public int shard() {
            return statement.shard;
        }

        @Override
        public long era() {
            return statement.position.era();
        }

        @Override
        public boolean isSignedBy(PublicKey shardKey) {
            return shardKey.signed(Purpose.RECEIPT, statement.bytes(), signature);
        }
    }

    /** An alarm names neither cluster nor shard, but no two shards anywhere have the same key. */
    record SignedAlarm(byte[] clusterId, int shard, Alarm alarm) implements Signed {
        @Override
        public long era() {
            return alarm.era();
        }

        @Override
        public boolean isSignedBy(PublicKey shardKey) {
            return alarm.isSignedBy(shardKey);
        }
    }
}
