package io.tallystick.sql.files;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Which mark parts a number's fraction. The other, a space or an apostrophe may group its thousands. */
public enum NumberStyle {
    POINT('.', ','),
    COMMA(',', '.');

    private final Pattern form;

    NumberStyle(char mark, char grouping) {
        form = Pattern.compile("([-+\u2212]?)([0-9]*+|[1-9][0-9]{0,2}(?:[" + grouping
                + " '\u00a0\u202f\u2019][0-9]{3})++)(?:[" + mark + "]([0-9]++))?([eE][-+]?[0-9]{1,3})?");
    }

    @Nullable
    BigDecimal parse(String written) {
        String text = CharMatcher.ascii().matchesAllOf(written) ? written : narrowed(written);
        // Accountants' ways of writing a negative number.
        if (text.length() > 1 && (text.endsWith("-") || (text.startsWith("(") && text.endsWith(")")))) {
            text = "-" + text.substring(text.endsWith("-") ? 0 : 1, text.length() - 1);
        }
        Matcher parts = form.matcher(text);
        if (text.length() > 400 || !parts.matches() || (parts.group(2).isEmpty() && parts.group(3) == null)) {
            return null;
        }
        var size = new BigDecimal(CharMatcher.inRange('0', '9').retainFrom(parts.group(2))
                + (parts.group(3) == null ? "" : "." + parts.group(3))
                + requireNonNullElse(parts.group(4), ""));
        return parts.group(1).isEmpty() || parts.group(1).equals("+") ? size : size.negate();
    }

    /** Full-width digits and marks as ASCII's. */
    private static String narrowed(String text) {
        var narrow = new StringBuilder();
        text.chars()
                .forEach(next ->
                        narrow.append((char) (next >= '\uFF01' && next <= '\uFF5E' ? next - '\uFF01' + '!' : next)));
        return narrow.toString();
    }
}
