package io.tallystick.client.receipt;

import static io.tallystick.client.receipt.JsonFields.bytes;
import static io.tallystick.client.receipt.JsonFields.field;
import static io.tallystick.client.receipt.JsonFields.hex;
import static io.tallystick.client.receipt.JsonFields.micros;
import static io.tallystick.client.receipt.JsonFields.objects;
import static io.tallystick.client.receipt.JsonFields.position;
import static io.tallystick.client.receipt.JsonFields.putBytes;
import static io.tallystick.client.receipt.JsonFields.text;
import static io.tallystick.client.receipt.JsonFields.time;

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
import io.tallystick.protocol.commit.Plan;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.crypto.SigningKey;
import io.tallystick.protocol.request.PartSummary;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A receipt as people read it: one JSON object. Reading one accepts only the fields that writing it again gives,
 * so nothing can be shown to a reader that the signature does not cover.
 */
public final class ReceiptJson {
    private static final String FORMAT = "tallystick-receipt";
    private static final List<String> KINDS = List.of("read", "absence", "write", "delete", "transaction");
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
                    .withObjectIndenter(new DefaultIndenter("  ", "\n"))
                    .withArrayIndenter(new DefaultIndenter("  ", "\n")));
            write(out, fields(signed));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text + "\n";
    }

    private static void write(JsonGenerator out, Object value) throws IOException {
        if (value instanceof Map<?, ?> object) {
            out.writeStartObject();
            for (Map.Entry<?, ?> field : object.entrySet()) {
                out.writeFieldName(field.getKey().toString());
                write(out, field.getValue());
            }
            out.writeEndObject();
        } else if (value instanceof List<?> array) {
            out.writeStartArray();
            for (Object element : array) {
                write(out, element);
            }
            out.writeEndArray();
        } else {
            out.writeObject(value);
        }
    }

    /** Throws {@link MalformedException}, which quotes none of the text. */
    public static Signed read(String json) {
        Map<?, ?> given = parse(json);
        if (!FORMAT.equals(given.get("format"))) {
            throw new MalformedException("its \"format\" is not \"" + FORMAT + "\""
                    + (given.containsKey("receipt")
                            ? "; if it is a reply of 'tally http', check just its \"receipt\" field"
                            : "; see whether it is the right file"));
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
        if (signed instanceof Pages pages) {
            fields.put("format_version", Statement.FORMAT);
            PagesJson.addFields(fields, pages);
            return fields;
        }
        fields.put(
                "format_version",
                signed instanceof Signed.Stated stated ? stated.statement().format() : 1);
        fields.put(
                "kind",
                signed instanceof Signed.Stated result ? KINDS.get(result.statement().kind - Statement.READ) : "alarm");
        fields.put("cluster", Bytes.hex(signed.clusterId()));
        fields.put("shard", signed.shard());
        if (signed instanceof Signed.Commit commit) {
            fields.put(
                    "parts",
                    commit.parts().entrySet().stream()
                            .map(ReceiptJson::fieldsOfPart)
                            .toList());
            fields.put("nonce", Bytes.hex(commit.nonce()));
        } else if (signed instanceof Signed.Result result) {
            addKeyAndValue(fields, result.statement().key, result.statement().valueHash);
        }
        if (signed instanceof Signed.Stated result) {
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

    private static Map<String, Object> fieldsOfPart(Map.Entry<Integer, PartSummary> part) {
        var writes = new ArrayList<Map<String, Object>>();
        for (PartSummary.Write write : part.getValue().writes) {
            var fields =
                    new LinkedHashMap<String, Object>(Map.of("kind", write.valueHash.length > 0 ? "write" : "delete"));
            addKeyAndValue(fields, write.key, write.valueHash);
            writes.add(fields);
        }
        var fields = new LinkedHashMap<String, Object>();
        fields.put("shard", part.getKey());
        fields.put("writes", writes);
        fields.put("reads_sha256", Bytes.hex(part.getValue().readsHash));
        return fields;
    }

    private static void addKeyAndValue(Map<String, Object> fields, byte[] key, byte[] valueHash) {
        putBytes(fields, "key", key);
        if (valueHash.length > 0) {
            fields.put("value_sha256", Bytes.hex(valueHash));
        }
    }

    private static void addFields(Map<String, Object> fields, Statement statement) {
        if (statement.time != 0) {
            fields.put("time", time(statement.time));
            fields.put("client", statement.client);
        }
        if (statement.version.length > 0) {
            // A version has the shape of a position.
            fields.put("version", Position.read(new Reader(statement.version)).toString());
        }
        fields.put("position", statement.position.toString());
        fields.put("topology_sha256", Bytes.hex(statement.topologyHash));
    }

    private static Signed assemble(Map<?, ?> given) {
        if (PagesJson.KINDS.contains(text(given, "kind"))) {
            return PagesJson.assemble(given);
        }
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
        if (!kind.equals("transaction")) {
            return new Signed.Result(statement(given, bytes(given, "key"), valueHash(given)), signature);
        }
        byte[] nonce = hex(given, "nonce", Plan.NONCE_BYTES);
        var parts = new TreeMap<Integer, PartSummary>();
        for (Map<?, ?> part : objects(given, "parts")) {
            List<PartSummary.Write> writes = objects(part, "writes").stream()
                    .map(write -> new PartSummary.Write(bytes(write, "key"), valueHash(write)))
                    .toList();
            parts.put(
                    field(part, "shard", Integer.class),
                    new PartSummary(hex(part, "reads_sha256", Sha256.BYTES), writes));
        }
        // The digest is worked out from the writes that are shown, so the signature holds only if they are all of them.
        return new Signed.Commit(
                statement(given, Signed.Commit.planDigest(nonce, parts), new byte[0]), nonce, parts, signature);
    }

    private static Statement statement(Map<?, ?> given, byte[] key, byte[] valueHash) {
        boolean timed = given.containsKey("time");
        return new Statement(
                Statement.READ + KINDS.indexOf(text(given, "kind")),
                hex(given, "cluster", Topology.ID_BYTES),
                hex(given, "topology_sha256", Sha256.BYTES),
                field(given, "shard", Integer.class),
                position(text(given, "position")),
                key,
                given.containsKey("version")
                        ? position(text(given, "version")).write(new Buffer()).toArray()
                        : new byte[0],
                valueHash,
                timed ? micros(text(given, "time")) : 0,
                timed ? text(given, "client") : "");
    }

    private static byte[] valueHash(Map<?, ?> given) {
        return given.containsKey("value_sha256") ? hex(given, "value_sha256", Sha256.BYTES) : new byte[0];
    }

    private static Map<?, ?> parse(String json) {
        try (JsonParser in = JSON.createParser(json.startsWith("\ufeff") ? json.substring(1) : json)) {
            if (in.nextToken() == JsonToken.START_OBJECT
                    && parse(in) instanceof Map<?, ?> object
                    && in.nextToken() == null) {
                return object;
            }
            throw new MalformedException("it is not one JSON object");
        } catch (IOException e) {
            throw new MalformedException("it is not JSON, or has a field twice");
        }
    }

    /** Reads the value that starts at the current token. */
    private static Object parse(JsonParser in) throws IOException {
        switch (in.currentToken()) {
            case START_OBJECT -> {
                var object = new LinkedHashMap<String, Object>();
                for (String name; (name = in.nextFieldName()) != null; ) {
                    in.nextToken();
                    object.put(name, parse(in));
                }
                return object;
            }
            case START_ARRAY -> {
                var array = new ArrayList<Object>();
                while (in.nextToken() != JsonToken.END_ARRAY) {
                    array.add(parse(in));
                }
                return array;
            }
            case VALUE_NUMBER_INT -> {
                return in.getNumberValue();
            }
            case VALUE_STRING -> {
                return in.getText();
            }
            default -> throw new MalformedException("it has a value that is neither a string nor a whole number");
        }
    }
}
