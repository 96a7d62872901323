package io.tallystick.shard;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A stored log, read once from its start. Reading changes nothing. */
public interface LogSource {
    LogSource EMPTY = new LogSource() {
        @Override
        public byte[] firstClusterFile() {
            return new byte[0];
        }

        @Override
        public void skipThrough(long lsn) {}

        @Override
        public byte @Nullable [] read() {
            return null;
        }
    };

    /** The cluster file that the log starts from; no bytes if it is missing. */
    byte[] firstClusterFile() throws IOException;

    /** Passes over the records up to {@code lsn}, which a checkpoint covers. Call it before the first {@link #read}. */
    void skipThrough(long lsn);

    /** The next record, or null where the whole records end. */
    byte @Nullable [] read() throws IOException;
}
