package io.tallystick.cli.common;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.time.format.DateTimeFormatterBuilder;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;

/** Prints users' keys and values so that none can pass for a line, a column or a terminal command. */
public final class Text {
    private Text() {}

    /** Escapes backslashes, control characters, and, if the bytes are not UTF-8, everything beyond ASCII. */
    public static String escape(byte[] bytes) {
        Optional<String> text = decode(bytes);
        var out = new StringBuilder();
        text.orElseGet(() -> new String(bytes, ISO_8859_1)).codePoints().forEach(c -> {
            switch (c) {
                case '\\' -> out.append("\\\\");
                case '\t' -> out.append("\\t");
                case '\n' -> out.append("\\n");
                case '\r' -> out.append("\\r");
                default -> {
                    if (Character.isISOControl(c) || (c > '~' && text.isEmpty())) {
                        for (byte b : Character.toString(c).getBytes(text.isEmpty() ? ISO_8859_1 : UTF_8)) {
                            out.append("\\x").append(HexFormat.of().toHexDigits(b));
                        }
                    } else {
                        out.appendCodePoint(c);
                    }
                }
            }
        });
        return out.toString();
    }

    /** In UTC, with microseconds. */
    public static String time(Instant time) {
        return new DateTimeFormatterBuilder()
                .appendInstant(6)
                .toFormatter(Locale.ROOT)
                .format(time);
    }

    public static String size(long bytes) {
        return bytes < 1_000_000 ? bytes + " bytes" : String.format(Locale.ROOT, "%.1f MB", bytes / 1e6);
    }

    /** Writes the field {@code name} if the bytes are UTF-8, and otherwise {@code name_base64}. */
    public static void writeField(JsonGenerator json, String name, byte[] bytes) throws IOException {
        Optional<String> text = decode(bytes);
        if (text.isPresent()) {
            json.writeStringField(name, text.get());
        } else {
            json.writeBinaryField(name + "_base64", bytes);
        }
    }

    private static Optional<String> decode(byte[] bytes) {
        try {
            return Optional.of(UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
        } catch (CharacterCodingException e) {
            return Optional.empty();
        }
    }
}
