package io.tallystick.sql.files;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.tallystick.sql.value.State;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** JSON Lines, or one array of objects. A nested object or array is kept as its text. */
final class JsonFile extends DataFile {
    private static final int MOST_COLUMNS = 2000;
    private static final JsonFactory JSON = new JsonFactory();

    private final List<String> columns = new ArrayList<>();
    private final Map<String, Integer> numbers = new HashMap<>();

    JsonFile(Path path, Charset charset, Consumer<String> notes) {
        super(path, charset, notes);
    }

    @Override
    List<String> columns() {
        return columns;
    }

    @Override
    Optional<NumberStyle> usualNumbers() {
        return Optional.of(NumberStyle.POINT);
    }

    @Override
    void readLines(Consumer<Line> action) throws IOException {
        try (JsonParser in = JSON.createParser(read())) {
            boolean inArray = in.nextToken() == JsonToken.START_ARRAY;
            for (JsonToken next = inArray ? in.nextToken() : in.currentToken(); next != null; next = in.nextToken()) {
                if (next != JsonToken.END_ARRAY) {
                    action.accept(readObject(in));
                }
            }
        } catch (JsonProcessingException e) {
            throw State.BAD_ARGUMENT.failure(
                    (e.getLocation() == null ? "" : "line " + e.getLocation().getLineNr() + ": ")
                            + "it is not valid JSON: "
                            + e.getOriginalMessage().lines().findFirst().orElse(""));
        }
    }

    private Line readObject(JsonParser in) throws IOException {
        var line = new Line(in.currentTokenLocation().getLineNr(), new ArrayList<>());
        if (in.currentToken() != JsonToken.START_OBJECT) {
            throw line.failure(State.BAD_ARGUMENT, "each row must be a JSON object");
        }
        for (String name; (name = in.nextFieldName()) != null; ) {
            int column = number(name);
            if (column >= MOST_COLUMNS || line.cell(column) != null) {
                throw line.failure(
                        State.BAD_ARGUMENT,
                        column >= MOST_COLUMNS
                                ? "the rows have over " + MOST_COLUMNS + " different fields"
                                : "it has the field " + name + " twice");
            }
            line.cells()
                    .addAll(Collections.nCopies(
                            Math.max(0, column + 1 - line.cells().size()), null));
            line.cells().set(column, readValue(in));
        }
        return line;
    }

    private int number(String name) {
        return numbers.computeIfAbsent(plainName(name), unused -> {
            columns.add(name);
            return columns.size() - 1;
        });
    }

    private static Line.@Nullable Cell readValue(JsonParser in) throws IOException {
        JsonToken token = in.nextToken();
        if (!token.isStructStart()) {
            return token == JsonToken.VALUE_NULL ? null : new Line.Cell(in.getText(), token == JsonToken.VALUE_STRING);
        }
        var text = new StringWriter();
        try (JsonGenerator out = JSON.createGenerator(text)) {
            int depth = 0;
            do {
                depth += in.currentToken().isStructStart()
                        ? 1
                        : in.currentToken().isStructEnd() ? -1 : 0;
                out.copyCurrentEventExact(in);
            } while (depth > 0 && in.nextToken() != null);
        }
        return new Line.Cell(text.toString(), true);
    }
}
