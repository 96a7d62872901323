package io.tallystick.redis.data;

import io.tallystick.client.Entry;
import io.tallystick.client.Range;
import io.tallystick.redis.wire.ErrorReply;
import io.tallystick.redis.wire.Request;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Optional;

/**
 * A published message. All messages form one numbered log, which every gateway with subscribers reads.
 *
 * <pre>
 * redis:n{pub}         next number:i64
 * redis:m{pub}NUMBER   time:i64 | channel:bytes | body:bytes
 * </pre>
 *
 * @param time when it was published, which tells the {@link Sweeper} when to delete it
 */
public record Message(long number, long time, String channel, byte[] body) {
    public static final String COUNTER = "redis:n{pub}";
    static final String LOG = "redis:m{pub}";

    /** Adds a message to the log, as part of the database's transaction. */
    public static void publish(Database database, String channel, byte[] body) {
        if (channel.length() + body.length > Request.ARGUMENT_BYTES) {
            throw new ErrorReply(
                    "ERR a channel and its message may take at most " + Request.ARGUMENT_BYTES + " bytes together");
        }
        Records records = database.records();
        long number = nextNumber(records.get(COUNTER));
        byte[] name = RecordKeys.bytes(channel);
        ByteBuffer stored = ByteBuffer.allocate(Long.BYTES + Sized.length(name) + Sized.length(body));
        records.put(
                recordOf(number),
                Sized.write(Sized.write(stored.putLong(database.now()), name), body)
                        .array());
        records.put(COUNTER, ByteBuffer.allocate(Long.BYTES).putLong(number + 1).array());
    }

    static long nextNumber(Optional<byte[]> counter) {
        return counter.map(stored -> ByteBuffer.wrap(stored).getLong()).orElse(0L);
    }

    static Range from(long number) {
        return Range.prefix(LOG).from(RecordKeys.bytes(recordOf(number)));
    }

    static Message decode(Entry entry) {
        long number = HexFormat.fromHexDigitsToLong(RecordKeys.text(entry.key()).substring(LOG.length()));
        ByteBuffer in = ByteBuffer.wrap(entry.value());
        return new Message(number, in.getLong(), RecordKeys.text(Sized.read(in)), Sized.read(in));
    }

    private static String recordOf(long number) {
        return LOG + HexFormat.of().toHexDigits(number);
    }
}
