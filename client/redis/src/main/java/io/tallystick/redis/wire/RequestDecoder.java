package io.tallystick.redis.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Reads requests: flat arrays of strings, or inline commands. It allocates nothing for a length that is only claimed. A
 * request that is too large is refused as soon as that is known, and the rest of it is skipped.
 */
public final class RequestDecoder extends ByteToMessageDecoder {
    private static final int LINE_BYTES = 64 << 10;
    private static final int MAX_WORDS = 1 << 20;
    private static final int REQUEST_BYTES = 16 << 20;
    private static final int SKIPPED_WORD_BYTES = 512 << 20;
    private static final int WORDS_BEFORE_LOGIN = 10;
    private static final int WORD_BYTES_BEFORE_LOGIN = 16 << 10;
    private static final int CRLF = 2;
    private static final int MAX_DIGITS = 18;

    private final BooleanSupplier loggedIn;

    private List<byte[]> words = new ArrayList<>();
    private int wordsLeft;
    private long requestBytes;

    /** The unread bytes of the current word, including its CRLF; 0 between words. */
    private int wordLeft;

    private boolean skipping;
    private boolean garbled;

    public RequestDecoder(BooleanSupplier loggedIn) {
        this.loggedIn = loggedIn;
    }

    /** The memory that an unfinished request takes. */
    public long held() {
        return requestBytes + actualReadableBytes();
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
        try {
            boolean progress = !garbled;
            while (progress && out.isEmpty() && in.isReadable()) {
                progress = wordLeft > 0 ? readWord(in, out) : readLine(in, out);
            }
        } catch (ErrorReply e) {
            garbled = true;
            out.add(Request.garbled(String.valueOf(e.getMessage())));
        }
        if (garbled) {
            in.skipBytes(in.readableBytes());
        }
    }

    private boolean readLine(ByteBuf in, List<Object> out) {
        int kind = in.getUnsignedByte(in.readerIndex());
        if (wordsLeft > 0 && kind != '$') {
            throw new ErrorReply("expected '$', got '" + (char) kind + "'");
        }
        int length = in.bytesBefore(Math.min(in.readableBytes(), LINE_BYTES), (byte) '\n');
        if (length < 0) {
            if (in.readableBytes() >= LINE_BYTES) {
                throw new ErrorReply("too big inline request");
            }
            return false;
        }
        if (wordsLeft > 0) {
            startWord(readNumber(in, length, "invalid bulk length"), out);
        } else if (kind == '*') {
            startArray(readNumber(in, length, "invalid multibulk length"));
        } else {
            List<byte[]> inline = InlineCommand.split(
                    in.readCharSequence(length + 1, ISO_8859_1).toString());
            if (inline == null) {
                throw new ErrorReply("unbalanced quotes in request");
            }
            if (!inline.isEmpty()) {
                out.add(Request.of(inline));
            }
        }
        return true;
    }

    private static long readNumber(ByteBuf in, int lineLength, String error) {
        boolean negative = in.getByte(in.readerIndex() + 1) == '-';
        int first = in.readerIndex() + (negative ? 2 : 1);
        int end = in.readerIndex() + lineLength - 1;
        if (end <= first || end - first > MAX_DIGITS || in.getByte(end) != '\r') {
            throw new ErrorReply(error);
        }
        long number = 0;
        for (int at = first; at < end; at++) {
            int digit = in.getByte(at) - '0';
            if (digit < 0 || digit > 9) {
                throw new ErrorReply(error);
            }
            number = number * 10 + digit;
        }
        in.skipBytes(lineLength + 1);
        return negative ? -number : number;
    }

    private void startArray(long count) {
        if (count > MAX_WORDS) {
            throw new ErrorReply("invalid multibulk length");
        }
        if (count > WORDS_BEFORE_LOGIN && !loggedIn.getAsBoolean()) {
            throw new ErrorReply("unauthenticated multibulk length");
        }
        wordsLeft = (int) Math.max(count, 0);
    }

    private void startWord(long length, List<Object> out) {
        if (length < 0 || length > SKIPPED_WORD_BYTES) {
            throw new ErrorReply("invalid bulk length");
        }
        if (length > WORD_BYTES_BEFORE_LOGIN && !loggedIn.getAsBoolean()) {
            throw new ErrorReply("unauthenticated bulk length");
        }
        wordLeft = (int) length + CRLF;
        if (!skipping && (length > Request.ARGUMENT_BYTES || requestBytes + length > REQUEST_BYTES)) {
            skipping = true;
            forget();
            out.add(Request.refused("ERR an argument may take at most " + Request.ARGUMENT_BYTES
                    + " bytes, and a command 16 MiB; split it"));
        }
    }

    private boolean readWord(ByteBuf in, List<Object> out) {
        if (skipping) {
            int skipped = Math.min(wordLeft, in.readableBytes());
            in.skipBytes(skipped);
            wordLeft -= skipped;
            skipping = wordLeft > 0 || --wordsLeft > 0;
            return true;
        }
        if (in.readableBytes() < wordLeft) {
            return false;
        }
        byte[] word = new byte[wordLeft - CRLF];
        if (in.readBytes(word).readByte() != '\r' || in.readByte() != '\n') {
            throw new ErrorReply("invalid bulk length");
        }
        words.add(word);
        requestBytes += Request.OVERHEAD_BYTES + word.length;
        wordLeft = 0;
        if (--wordsLeft == 0) {
            out.add(Request.of(words));
            forget();
        }
        return true;
    }

    private void forget() {
        words = new ArrayList<>();
        requestBytes = 0;
    }
}
