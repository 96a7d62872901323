package io.tallystick.sql.files;

import java.util.List;
import java.util.regex.Pattern;

/** What a field's text looks like, before any column has a type. */
enum FieldKind {
    NOTHING,
    WORD,
    NUMBER,
    DATE,
    BOOLEAN,
    ADDRESS;

    private static final Pattern MAIL_OR_WEB = Pattern.compile("[^@\\s]+@[^@\\s.]+\\.[^@\\s]+|https?://\\S+");
    private static final Pattern NO_VALUE = Pattern.compile("(?i)#?n/?a|null|nan|none|\\\\N");

    static FieldKind of(Line row, int column) {
        String text = row.label(column);
        if (text.isEmpty() || Amount.isDash(text) || NO_VALUE.matcher(text).matches()) {
            return NOTHING;
        }
        if (DateOrder.looksLikeDate(text)) {
            return DATE;
        }
        Amount amount = Amount.of(text);
        if (amount != null && amount.isNumber()) {
            return NUMBER;
        }
        if (ColumnSurvey.isBoolean(text)) {
            return BOOLEAN;
        }
        return MAIL_OR_WEB.matcher(text).matches() ? ADDRESS : WORD;
    }

    /** The kind that every value in the column has, or WORD if they differ. */
    static FieldKind common(List<Line> rows, int column) {
        return rows.stream()
                .map(row -> of(row, column))
                .filter(kind -> kind != NOTHING)
                .reduce((a, b) -> a == b ? a : WORD)
                .orElse(NOTHING);
    }

    /** Whether a field of this kind looks like data rather than a column's name. */
    boolean isValue() {
        return this != NOTHING && this != WORD;
    }
}
