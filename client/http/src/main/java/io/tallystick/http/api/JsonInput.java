package io.tallystick.http.api;

import static io.tallystick.http.wire.Problem.Kind.BAD_REQUEST;
import static io.tallystick.http.wire.Problem.Kind.LIMIT_EXCEEDED;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.tallystick.http.wire.Body;
import io.tallystick.http.wire.Problem;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** An object in a request's JSON. Whatever is wrong with it is a {@link Problem} that says where. */
final class JsonInput {
    /** The parser stops at the first of these that is passed, which bounds the tree that it makes. */
    private static final StreamReadConstraints LIMITS = StreamReadConstraints.builder()
            .maxNestingDepth(8)
            .maxTokenCount(100_000)
            .maxStringLength(2 << 20)
            .maxNumberLength(200)
            .maxNameLength(100)
            .build();

    private static final ObjectMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(LIMITS)
                    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
                    .build())
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS, DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    /** The parser advises changing its own settings, which no caller can do. */
    private static final String JACKSON_SETTING = ": enable `.*";

    private final JsonNode object;

    /** Where the object is, as a JSON pointer. */
    private final String place;

    private JsonInput(JsonNode object, String place) {
        this.object = object;
        this.place = place;
        if (!object.isObject()) {
            throw wrong("must be a JSON object");
        }
    }

    static JsonInput parse(Body body) {
        // The decoder refuses bytes that are not UTF-8, where a lenient one would store other text than was sent.
        try (var text = new BufferedReader(new InputStreamReader(body.read(), UTF_8.newDecoder()))) {
            text.mark(1);
            if (text.read() != '\ufeff') {
                text.reset();
            }
            return new JsonInput(MAPPER.readTree(text), "");
        } catch (StreamConstraintsException e) {
            throw LIMIT_EXCEEDED.because(
                    "the JSON may nest 8 deep and have 100,000 tokens, with strings of 2 MiB, numbers of"
                            + " 200 digits and names of 100 characters; send less");
        } catch (JsonProcessingException e) {
            throw BAD_REQUEST.because(
                    "the body is not valid JSON: " + e.getOriginalMessage().replaceFirst(JACKSON_SETTING, ""));
        } catch (NumberFormatException e) {
            throw BAD_REQUEST.because("a number's exponent is too large; write a smaller one");
        } catch (IOException e) {
            throw BAD_REQUEST.because(
                    "the body is not UTF-8; save it as UTF-8, and give keys or values that are not text in base 64");
        }
    }

    /** A misspelt field is refused, since to ignore it could drop a condition. */
    JsonInput allowing(String... names) {
        List<String> known = List.of(names);
        object.fieldNames().forEachRemaining(name -> {
            if (!known.contains(name)) {
                throw wrong("cannot have '" + name + "'; it takes " + String.join(", ", known));
            }
        });
        return this;
    }

    boolean has(String name) {
        return object.has(name);
    }

    Optional<String> text(String name) {
        return field(name, JsonNode::isTextual, "a string").map(JsonNode::textValue);
    }

    String requiredText(String name) {
        return text(name).orElseThrow(() -> wrong("needs " + name));
    }

    boolean flag(String name) {
        return field(name, JsonNode::isBoolean, "true or false")
                .map(JsonNode::booleanValue)
                .orElse(false);
    }

    /** The text of the field {@code name} in UTF-8, or else the bytes of {@code name_base64}. */
    byte[] bytes(String name) {
        String encoded = name + "_base64";
        if (has(name) == has(encoded)) {
            throw wrong("needs either " + name + " or " + encoded);
        }
        if (has(encoded)) {
            return base64(encoded);
        }
        String text = requiredText(name);
        if (!UTF_8.newEncoder().canEncode(text)) {
            throw wrong(name, "has half of a surrogate pair, which is not Unicode; use " + encoded);
        }
        return text.getBytes(UTF_8);
    }

    byte[] base64(String name) {
        String text = requiredText(name);
        try {
            if (text.length() % 4 == 0) {
                return Base64.getDecoder().decode(text);
            }
        } catch (IllegalArgumentException e) {
            // It is refused below.
        }
        throw wrong(name, "must be in standard base 64, with padding and no line breaks");
    }

    /** Empty if the field is missing. */
    List<JsonNode> array(String name) {
        var items = new ArrayList<JsonNode>();
        field(name, JsonNode::isArray, "an array").ifPresent(array -> array.forEach(items::add));
        return items;
    }

    List<JsonInput> objects(String name) {
        return IntStream.range(0, array(name).size())
                .mapToObj(index -> objectIn(name, index))
                .toList();
    }

    JsonInput objectIn(String array, int index) {
        return new JsonInput(object.path(array).path(index), place + "/" + array + "/" + index);
    }

    private Optional<JsonNode> field(String name, Predicate<JsonNode> fits, String expected) {
        Optional<JsonNode> field = Optional.ofNullable(object.get(name));
        if (field.isPresent() && !fits.test(field.get())) {
            throw wrong(name, "must be " + expected);
        }
        return field;
    }

    Problem wrong(String complaint) {
        return BAD_REQUEST.because((place.isEmpty() ? "the body" : place) + " " + complaint);
    }

    Problem wrong(String name, String complaint) {
        return BAD_REQUEST.because(place + "/" + name + " " + complaint);
    }
}
