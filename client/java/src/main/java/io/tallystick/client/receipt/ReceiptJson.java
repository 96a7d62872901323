package io.tallystick.client.receipt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import io.tallystick.protocol.Era;
import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.NewerFormatException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.channel.Alarm;
import io.tallystick.protocol.channel.Statement;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.crypto.SigningKey;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A receipt as people read it: one flat JSON object. Reading one accepts only the fields that writing it again gives,
 * so nothing can be shown to a reader that the signature does not cover.
 */
public final class ReceiptJson {
    private static final String FORMAT = "tallystick-receipt";
    private static final List<String> KINDS = List.of("read", "absence", "write", "delete");
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            // So that no key can pass for another, or for a terminal's command.
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .build();

    private ReceiptJson() {}

    public static String write(Signed signed) {
        var text = new StringWriter();
        try (JsonGenerator out = JSON.createGenerator(text)) {
            out.setPrettyPrinter(new DefaultPrettyPrinter(
                            Separators.createDefaultInstance().withObjectFieldValueSpacing(Separators.Spacing.AFTER))
                    .withObjectIndenter(new DefaultIndenter("  ", "\n")));
            out.writeStartObject();
            for (Map.Entry<String, Object> field : fields(signed).entrySet()) {
                out.writeObjectField(field.getKey(), field.getValue());
            }
            out.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text + "\n";
    }

    /** Throws {@link MalformedException}, which quotes none of the text. */
    public static Signed read(String json) {
        Map<String, Object> given = parse(json);
        if (!FORMAT.equals(given.get("format"))) {
            throw new MalformedException("its \"format\" is not \"" + FORMAT + "\"");
        }
        int version = field(given, "format_version", Integer.class);
        if (version > Statement.FORMAT) {
            throw new NewerFormatException(FORMAT, version, Statement.FORMAT);
        }
        Signed signed = assemble(given);
        if (!fields(signed).equals(given)) {
            throw new MalformedException("it has a field that no verifier signs, or one written in another way");
        }
        return signed;
    }

    private static Map<String, Object> fields(Signed signed) {
        var fields = new LinkedHashMap<String, Object>();
        fields.put("format", FORMAT);
        fields.put("format_version", Statement.FORMAT);
        fields.put(
                "kind",
                signed instanceof Signed.Result result ? KINDS.get(result.statement().kind - Statement.READ) : "alarm");
        fields.put("cluster", Bytes.hex(signed.clusterId()));
        fields.put("shard", signed.shard());
        if (signed instanceof Signed.Result result) {
            addFields(fields, result.statement());
            fields.put("signature", Bytes.hex(result.signature()));
        } else if (signed instanceof Signed.SignedAlarm last) {
            fields.put("incarnation", Era.toString(last.era()));
            fields.put("violation", last.alarm().violation());
            fields.put("description", last.alarm().description());
            fields.put("signature", Bytes.hex(last.alarm().signature()));
        }
        return fields;
    }

    private static void addFields(Map<String, Object> fields, Statement statement) {
        String key = new String(statement.key, UTF_8);
        if (Arrays.equals(key.getBytes(UTF_8), statement.key)) {
            fields.put("key", key);
        } else {
            fields.put("key_base64", Base64.getEncoder().encodeToString(statement.key));
        }
        if (statement.valueHash.length > 0) {
            fields.put("value_sha256", Bytes.hex(statement.valueHash));
        }
        if (statement.version.length > 0) {
            // A version has the shape of a position.
            fields.put("version", Position.read(new Reader(statement.version)).toString());
        }
        fields.put("position", statement.position.toString());
        fields.put("topology_sha256", Bytes.hex(statement.topologyHash));
    }

    private static Signed assemble(Map<String, Object> given) {
        byte[] clusterId = hex(given, "cluster", Topology.ID_BYTES);
        int shard = field(given, "shard", Integer.class);
        byte[] signature = hex(given, "signature", SigningKey.SIGNATURE_BYTES);
        String kind = text(given, "kind");
        if (kind.equals("alarm")) {
            long era = position(text(given, "incarnation") + ".0").era();
            return new Signed.SignedAlarm(
                    clusterId, shard, Alarm.of(era, text(given, "violation"), text(given, "description"), signature));
        }
        if (!KINDS.contains(kind)) {
            throw new MalformedException("its \"kind\" is none that this release knows");
        }
        var statement = new Statement(
                Statement.READ + KINDS.indexOf(kind),
                clusterId,
                hex(given, "topology_sha256", Sha256.BYTES),
                shard,
                position(text(given, "position")),
                given.containsKey("key_base64")
                        ? base64(text(given, "key_base64"))
                        : text(given, "key").getBytes(UTF_8),
                given.containsKey("version")
                        ? position(text(given, "version")).write(new Buffer()).toArray()
                        : new byte[0],
                given.containsKey("value_sha256") ? hex(given, "value_sha256", Sha256.BYTES) : new byte[0]);
        return new Signed.Result(statement, signature);
    }

    private static Map<String, Object> parse(String json) {
        var fields = new LinkedHashMap<String, Object>();
        try (JsonParser in = JSON.createParser(json.startsWith("\ufeff") ? json.substring(1) : json)) {
            boolean isObject = in.nextToken() == JsonToken.START_OBJECT;
            for (String name; isObject && (name = in.nextFieldName()) != null; ) {
                JsonToken value = in.nextToken();
                isObject = value == JsonToken.VALUE_STRING || value == JsonToken.VALUE_NUMBER_INT;
                fields.put(name, value == JsonToken.VALUE_NUMBER_INT ? in.getNumberValue() : in.getText());
            }
            if (!isObject || in.nextToken() != null) {
                throw new MalformedException("it is not one JSON object of strings and whole numbers");
            }
        } catch (IOException e) {
            throw new MalformedException("it is not JSON, or has a field twice");
        }
        return fields;
    }

    private static <T> T field(Map<String, Object> given, String name, Class<T> type) {
        Object value = given.get(name);
        if (value == null || !type.isInstance(value)) {
            throw new MalformedException("its \"" + name + "\" is missing, or of the wrong type");
        }
        return type.cast(value);
    }

    private static String text(Map<String, Object> given, String name) {
        return field(given, name, String.class);
    }

    private static byte[] hex(Map<String, Object> given, String name, int length) {
        return Bytes.unhex(text(given, name), length);
    }

    private static byte[] base64(String text) {
        try {
            return Base64.getDecoder().decode(text);
        } catch (IllegalArgumentException e) {
            throw new MalformedException("its key is not Base64");
        }
    }

    private static Position position(String text) {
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
