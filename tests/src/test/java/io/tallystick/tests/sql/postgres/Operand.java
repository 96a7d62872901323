package io.tallystick.tests.sql.postgres;

/**
 * A value in a statement, in one of the ways that it can be written.
 *
 * @param value empty for a column
 */
record Operand(SqlType type, Form form, String value, Fragment fragment) {
    enum Form {
        COLUMN,
        LITERAL,
        CAST,
        PARAMETER
    }

    boolean isText() {
        return type.isText();
    }

    boolean isParameter() {
        return form == Form.PARAMETER;
    }

    boolean isLiteral() {
        return form == Form.LITERAL;
    }

    /** Whether it takes its type from the other: a parameter beside anything else does, and so does a quoted string. */
    boolean yieldsTo(Operand other) {
        return !other.isParameter() && (isParameter() || (isLiteral() && isText()));
    }

    /** Whether it is a CHAR in the statement, and not only a value that came from one. */
    boolean isChar() {
        return type == SqlType.CHAR && (form == Form.COLUMN || form == Form.CAST);
    }

    /** The same operand, which by that difference is read as a value of another type. */
    Operand readAs(SqlType other, Difference difference) {
        return readAs(other, difference, "CAST(%s AS " + other.declaration + ")");
    }

    Operand readAs(SqlType other, Difference difference, String template) {
        return new Operand(other, form, value, fragment.meaning(difference, template));
    }
}
