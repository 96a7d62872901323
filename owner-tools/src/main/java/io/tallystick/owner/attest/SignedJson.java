package io.tallystick.owner.attest;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import java.io.IOException;
import java.security.cert.X509Certificate;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One of Intel's documents: an object, and a signature over its exact bytes. Only those bytes are ever read. */
final class SignedJson {
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    /** A part of the document. Reading it as the wrong type refuses the document. */
    final class Value {
        private final @Nullable Object value;

        private Value(@Nullable Object value) {
            this.value = value;
        }

        Value get(String field) {
            return new Value(value instanceof Map<?, ?> fields ? fields.get(field) : null);
        }

        /** Returns the items of an array, or none if the value is absent. */
        List<Value> items() {
            return value instanceof List<?> items
                    ? items.stream().map(Value::new).toList()
                    : List.of();
        }

        String text() {
            return read(text -> text);
        }

        int number() {
            return read(Integer::valueOf);
        }

        byte[] hex() {
            return read(HexFormat.of()::parseHex);
        }

        Instant time() {
            return read(Instant::parse);
        }

        private <T> T read(Function<String, T> parser) {
            try {
                if (value instanceof String text) {
                    return parser.apply(text);
                }
            } catch (IllegalArgumentException | DateTimeException e) {
                // Refused below.
            }
            throw malformed();
        }
    }

    final Value body;
    private final String name;
    private final Refusal refusal;
    private byte[] signed = new byte[0];
    private final Value signature;

    SignedJson(byte[] document, String field, String name, Refusal refusal) {
        this.name = name;
        this.refusal = refusal;
        try (JsonParser in = JSON.createParser(document)) {
            String hex = null;
            refusal.unless(in.nextToken() == JsonToken.START_OBJECT, name + " is not a JSON object");
            for (String key; (key = in.nextFieldName()) != null; ) {
                boolean isObject = in.nextToken() == JsonToken.START_OBJECT;
                int start = (int) in.currentTokenLocation().getByteOffset();
                hex = key.equals("signature") ? in.getText() : hex;
                in.skipChildren();
                if (key.equals(field) && isObject && start >= 0) {
                    signed = Arrays.copyOfRange(
                            document, start, (int) in.currentLocation().getByteOffset());
                }
            }
            signature = new Value(hex);
            try (JsonParser inner = JSON.createParser(signed)) {
                body = new Value(inner.nextToken() == null ? null : tree(inner));
            }
        } catch (IOException e) {
            throw malformed();
        }
    }

    private static Object tree(JsonParser in) throws IOException {
        if (in.isExpectedStartObjectToken()) {
            var fields = new HashMap<String, Object>();
            for (String key; (key = in.nextFieldName()) != null; ) {
                in.nextToken();
                fields.put(key, tree(in));
            }
            return fields;
        }
        if (in.isExpectedStartArrayToken()) {
            var items = new ArrayList<Object>();
            while (in.nextToken() != JsonToken.END_ARRAY) {
                items.add(tree(in));
            }
            return items;
        }
        return in.getText();
    }

    void check(X509Certificate signer, String id, int version, Instant at) {
        refusal.unless(
                Certificates.signed(signer, signed, signature.hex()),
                name + " was changed after Intel signed it, if only by reformatting");
        // Stops a document for TDX, or for another of Intel's enclaves, which has the same signer.
        refusal.unless(
                body.get("id").text().equals(id) && body.get("version").number() == version,
                name + " is not version " + version + " for " + id);
        Certificates.requireCurrent(
                name, body.get("issueDate").time(), body.get("nextUpdate").time(), at);
    }

    private RefusedQuoteException malformed() {
        return refusal.because(name + " is not JSON, or lacks a field");
    }
}
