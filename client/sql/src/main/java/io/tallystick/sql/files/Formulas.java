package io.tallystick.sql.files;

import java.util.regex.Pattern;

/** Puts an apostrophe before text that a spreadsheet would run as a formula. An import removes it again. */
final class Formulas {
    private static final Pattern RISKY = Pattern.compile("'*+ *+[-=+@\\t\\r\\n\uFF1D\uFF0B\uFF0D\uFF20]");

    private Formulas() {}

    static String guard(String text) {
        return RISKY.matcher(text).lookingAt() ? "'" + text : text;
    }

    static String unguard(String text) {
        return text.startsWith("'") && RISKY.matcher(text).lookingAt() ? text.substring(1) : text;
    }
}
