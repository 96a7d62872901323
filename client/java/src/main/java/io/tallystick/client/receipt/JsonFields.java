package io.tallystick.client.receipt;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.protocol.Era;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.MalformedException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The fields of a receipt's objects. A reader throws {@link MalformedException}, which quotes none of the text. */
final class JsonFields {
    private static final DateTimeFormatter TIME =
            new DateTimeFormatterBuilder().appendInstant(6).toFormatter(Locale.ROOT);

    private JsonFields() {}

    /** Puts the field {@code name} if the bytes are UTF-8, and otherwise {@code name_base64}. */
    static void putBytes(Map<String, Object> fields, String name, byte[] bytes) {
        String text = new String(bytes, UTF_8);
        if (Arrays.equals(text.getBytes(UTF_8), bytes)) {
            fields.put(name, text);
        } else {
            fields.put(name + "_base64", Base64.getEncoder().encodeToString(bytes));
        }
    }

    static boolean hasBytes(Map<?, ?> given, String name) {
        return given.containsKey(name) || given.containsKey(name + "_base64");
    }

    static byte[] bytes(Map<?, ?> given, String name) {
        return given.containsKey(name + "_base64")
                ? base64(text(given, name + "_base64"))
                : text(given, name).getBytes(UTF_8);
    }

    static String time(long micros) {
        return TIME.format(Instant.EPOCH.plus(micros, ChronoUnit.MICROS));
    }

    static long micros(String text) {
        try {
            Instant time = Instant.parse(text);
            return Math.addExact(Math.multiplyExact(time.getEpochSecond(), 1_000_000), time.getNano() / 1000);
        } catch (DateTimeException | ArithmeticException e) {
            throw new MalformedException("a time is not one such as 2026-04-03T17:30:00.000000Z");
        }
    }

    static <T> T field(Map<?, ?> given, String name, Class<T> type) {
        Object value = given.get(name);
        if (value == null || !type.isInstance(value)) {
            throw wrong(name);
        }
        return type.cast(value);
    }

    static List<Map<?, ?>> objects(Map<?, ?> given, String name) {
        if (!(given.get(name) instanceof List<?> array)) {
            throw wrong(name);
        }
        var objects = new ArrayList<Map<?, ?>>();
        for (Object element : array) {
            if (!(element instanceof Map<?, ?> object)) {
                throw wrong(name);
            }
            objects.add(object);
        }
        return objects;
    }

    private static MalformedException wrong(String name) {
        return new MalformedException("its \"" + name + "\" is missing, or of the wrong type");
    }

    static String text(Map<?, ?> given, String name) {
        return field(given, name, String.class);
    }

    static byte[] hex(Map<?, ?> given, String name, int length) {
        return Bytes.unhex(text(given, name), length);
    }

    private static byte[] base64(String text) {
        try {
            return Base64.getDecoder().decode(text);
        } catch (IllegalArgumentException e) {
            throw new MalformedException("a key or value is not Base64");
        }
    }

    static Position position(String text) {
        String[] parts = text.split("\\.", -1);
        try {
            if (parts.length == 3) {
                // The host picks the incarnation, so every number must be readable, or it could disown its receipts.
                long era = Era.of(Integer.parseInt(parts[0]), Integer.parseUnsignedInt(parts[1]));
                return new Position(era, Long.parseLong(parts[2]));
            }
        } catch (NumberFormatException e) {
            // Its message would quote the text.
        }
        throw new MalformedException("a version, position or incarnation is not numbers joined by dots");
    }
}
