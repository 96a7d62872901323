package io.tallystick.sql.files;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The decimal mark. Thousands may be grouped by the other mark, a space or an apostrophe. */
public enum NumberStyle {
    /** India's lakhs and crores, as in 12,34,567, are of this style. */
    POINT('.', "[1-9][0-9]{0,2}(?:[, '\u2019][0-9]{3})++|[1-9][0-9]?(?:,[0-9]{2}(?=,))++,[0-9]{3}"),
    COMMA(',', "[1-9][0-9]{0,2}(?:[. '\u2019][0-9]{3})++");

    private final Pattern form;

    NumberStyle(char mark, String grouped) {
        form = Pattern.compile("([0-9]*+|" + grouped + ")(?:[" + mark + "]([0-9]++))?([eE][-+]?[0-9]{1,3})?");
    }

    /** Reads the digits of an {@link Amount}, which have no sign. */
    @Nullable
    BigDecimal parse(String digits) {
        Matcher parts = form.matcher(digits);
        if (!parts.matches() || (parts.group(1).isEmpty() && parts.group(2) == null)) {
            return null;
        }
        return new BigDecimal(CharMatcher.inRange('0', '9').retainFrom(parts.group(1))
                + (parts.group(2) == null ? "" : "." + parts.group(2))
                + requireNonNullElse(parts.group(3), ""));
    }
}
