package io.tallystick.redis.wire;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Splits a command that was typed as one line into words, with the quotes and escapes of redis-cli. */
final class InlineCommand {
    private static final String ESCAPES = "nrtba";
    private static final String ESCAPED = "\n\r\t\b\007";

    private InlineCommand() {}

    /** Null if a quote is left open, or is followed by more of the same word. */
    static @Nullable List<byte[]> split(String line) {
        var words = new ArrayList<byte[]>();
        int at = 0;
        while (at < line.length()) {
            if (isSpace(line, at)) {
                at++;
                continue;
            }
            var word = new ByteArrayOutputStream();
            while (!isSpace(line, at)) {
                char next = line.charAt(at++);
                if (next != '"' && next != '\'') {
                    word.write(next);
                    continue;
                }
                at = readQuoted(line, at, next, word);
                if (at < 0 || !isSpace(line, at)) {
                    return null;
                }
            }
            words.add(word.toByteArray());
        }
        return words;
    }

    /** Returns the index after the closing quote, or -1 if there is none. */
    private static int readQuoted(String line, int start, char quote, ByteArrayOutputStream word) {
        int at = start;
        while (at < line.length()) {
            char next = line.charAt(at++);
            if (next == quote) {
                return at;
            }
            if (next != '\\' || at == line.length() || (quote == '\'' && line.charAt(at) != quote)) {
                word.write(next);
            } else if (line.charAt(at) == 'x' && isHex(line, at + 1) && isHex(line, at + 2)) {
                word.write(HexFormat.fromHexDigits(line, at + 1, at + 3));
                at += 3;
            } else {
                char escape = line.charAt(at++);
                word.write(ESCAPES.indexOf(escape) < 0 ? escape : ESCAPED.charAt(ESCAPES.indexOf(escape)));
            }
        }
        return -1;
    }

    private static boolean isSpace(String line, int at) {
        return at >= line.length() || " \t\r\n".indexOf(line.charAt(at)) >= 0;
    }

    private static boolean isHex(String line, int at) {
        return at < line.length() && HexFormat.isHexDigit(line.charAt(at));
    }
}
