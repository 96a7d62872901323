package io.tallystick.http.api;

import static io.tallystick.http.wire.Problem.Kind.BAD_STATEMENT;
import static io.tallystick.http.wire.Problem.Kind.LIMIT_EXCEEDED;

import com.fasterxml.jackson.databind.JsonNode;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** One statement with its parameters, as it is read from a request's JSON. */
record SqlInput(String text, Effect effect, List<Optional<Object>> parameters) {
    private static final int MAX_CHARACTERS = 100_000;

    /** Passes over spaces, brackets and those comments that every dialect ends at the same place. */
    private static final Pattern FIRST_WORD =
            Pattern.compile("(?:[\\s(]|--[^\\r\\n]*+\\r?\\n|/\\*(?:[^*/]|\\*(?!/)|/(?!\\*))*+\\*/)*+([A-Za-z]++)");

    /** What a statement may change. */
    enum Effect {
        NOTHING,
        ROWS,
        SCHEMA
    }

    static SqlInput from(JsonInput statement) {
        String text = statement.requiredText("sql");
        List<JsonNode> given = statement.array("parameters");
        List<Optional<Object>> parameters = IntStream.range(0, given.size())
                .mapToObj(index -> parameter(statement, index, given.get(index)))
                .toList();
        if (text.length() > MAX_CHARACTERS) {
            throw LIMIT_EXCEEDED.because("a statement may have 100,000 characters; give long values as parameters");
        }
        return new SqlInput(text, effectOf(text), parameters);
    }

    /** BEGIN and COMMIT are refused with all else that is not listed, since a request is a whole transaction, and connections are shared. */
    private static Effect effectOf(String text) {
        Matcher first = FIRST_WORD.matcher(text);
        return switch (first.lookingAt() ? first.group(1).toUpperCase(Locale.ROOT) : "") {
            case "SELECT", "WITH", "VALUES", "TABLE", "SHOW", "DESCRIBE", "EXPLAIN" -> Effect.NOTHING;
            case "INSERT", "UPDATE", "DELETE" -> Effect.ROWS;
            case "CREATE", "ALTER", "DROP" -> Effect.SCHEMA;
            default ->
                throw BAD_STATEMENT.because(
                        "a statement must be a query, or start with INSERT, UPDATE, DELETE, CREATE, ALTER,"
                                + " DROP, SHOW, DESCRIBE or EXPLAIN; for BEGIN and COMMIT, use /v1/sql/transactions");
        };
    }

    private static Optional<Object> parameter(JsonInput statement, int index, JsonNode value) {
        return switch (value.getNodeType()) {
            case NULL -> Optional.empty();
            case BOOLEAN -> Optional.of(value.booleanValue());
            case NUMBER -> Optional.of(value.numberValue());
            case STRING -> Optional.of(value.textValue());
            default -> {
                if (!value.has("base64")) {
                    throw statement.wrong(
                            "parameters/" + index,
                            "must be null, a boolean, a number, a string or {\"base64\": ...}; send JSON as a string");
                }
                yield Optional.of(statement
                        .objectIn("parameters", index)
                        .allowing("base64")
                        .base64("base64"));
            }
        };
    }

    void bindTo(PreparedStatement statement) throws SQLException {
        int needed = statement.getParameterMetaData().getParameterCount();
        if (needed != parameters.size()) {
            throw BAD_STATEMENT.because("the statement has " + needed + " parameters, and " + parameters.size()
                    + " were given; give one for each question mark");
        }
        for (int i = 0; i < needed; i++) {
            statement.setObject(i + 1, parameters.get(i).orElse(null));
        }
    }
}
