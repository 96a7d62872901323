package io.tallystick.redis.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a command answers, in a form that can be written as RESP2 or RESP3. Text has one character for each byte. */
public sealed interface Reply {
    Reply OK = status("OK");
    Reply NIL = new Nil('$');
    Reply NIL_ARRAY = new Nil('*');

    void write(ByteBuf out, boolean resp3);

    /** The approximate number of bytes that the reply takes in memory. */
    long size();

    static boolean isError(Reply reply) {
        return reply instanceof Line line && line.kind == '-';
    }

    static Reply status(String text) {
        return new Line('+', text);
    }

    /** The text starts with the error's code. */
    static Reply error(String text) {
        // The text may quote a client or a host. A line break in it would let the rest pass for another reply.
        return new Line('-', text.replace('\r', ' ').replace('\n', ' '));
    }

    static Reply number(long value) {
        return new Line(':', Long.toString(value));
    }

    static Reply flag(boolean value) {
        return number(value ? 1 : 0);
    }

    static Reply bulk(byte @Nullable [] bytes) {
        return bytes == null ? NIL : new Bulk(bytes);
    }

    static Reply bulk(@Nullable String text) {
        return text == null ? NIL : new Bulk(text.getBytes(ISO_8859_1));
    }

    static Reply array(List<Reply> items) {
        return new Many(false, items);
    }

    static Reply array(Reply... items) {
        return array(List.of(items));
    }

    static <T> Reply arrayOf(Collection<T> items, Function<T, Reply> toReply) {
        return array(items.stream().map(toReply).toList());
    }

    /** Names and values alternate. */
    static Reply map(List<Reply> items) {
        return new Many(true, items);
    }

    private static void line(ByteBuf out, char kind, String text) {
        out.writeByte(kind).writeCharSequence(text, ISO_8859_1);
        out.writeByte('\r').writeByte('\n');
    }

    /** A status, an error or a number. */
    record Line(char kind, String text) implements Reply {
        @Override
        public void write(ByteBuf out, boolean resp3) {
            line(out, kind, text);
        }

        @Override
        public long size() {
            return Request.OVERHEAD_BYTES + (long) text.length();
        }
    }

    /** No value. RESP2 writes a nil string and a nil array differently. */
    record Nil(char kind) implements Reply {
        @Override
        public void write(ByteBuf out, boolean resp3) {
            line(out, resp3 ? '_' : kind, resp3 ? "" : "-1");
        }

        @Override
        public long size() {
            return Request.OVERHEAD_BYTES;
        }
    }

    /** A string of arbitrary bytes. */
    record Bulk(byte[] bytes) implements Reply {
        @Override
        public void write(ByteBuf out, boolean resp3) {
            line(out, '$', Integer.toString(bytes.length));
            out.writeBytes(bytes).writeByte('\r').writeByte('\n');
        }

        @Override
        public long size() {
            return Request.OVERHEAD_BYTES + (long) bytes.length;
        }
    }

    /** An array or a map. */
    record Many(boolean isMap, List<Reply> items) implements Reply {
        @Override
        public void write(ByteBuf out, boolean resp3) {
            boolean paired = isMap && resp3;
            line(out, paired ? '%' : '*', Integer.toString(paired ? items.size() / 2 : items.size()));
            items.forEach(item -> item.write(out, resp3));
        }

        @Override
        public long size() {
            return Request.OVERHEAD_BYTES
                    + items.stream().mapToLong(Reply::size).sum();
        }
    }
}
