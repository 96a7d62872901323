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
    BigDecimal parse(String text) {
        Matcher parts = form.matcher(text);
        if (text.length() > 400 || !parts.matches() || (parts.group(2).isEmpty() && parts.group(3) == null)) {
            return null;
        }
        var size = new BigDecimal(CharMatcher.inRange('0', '9').retainFrom(parts.group(2))
                + (parts.group(3) == null ? "" : "." + parts.group(3))
                + requireNonNullElse(parts.group(4), ""));
        return parts.group(1).isEmpty() || parts.group(1).equals("+") ? size : size.negate();
    }
}
