package io.tallystick.sql.files;

import static io.tallystick.sql.files.AccountSide.CREDIT;
import static io.tallystick.sql.files.AccountSide.DEBIT;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A number with what a bank writes around it: a sign or brackets, a currency, and CR or DR.
 *
 * @param digits with their decimal and grouping marks, which only a {@link NumberStyle} can read
 * @param doubtful whether it could as well be a name, or a measure, such as TOP 10, 18+, 4DR or 21.50 C
 */
record Amount(
        String digits,
        boolean negative,
        @Nullable String currency,
        @Nullable AccountSide side,
        boolean doubtful) {
    private static final int MAX_LENGTH = 400;
    private static final CharMatcher DIGIT = CharMatcher.inRange('0', '9');
    private static final CharMatcher SIGN = CharMatcher.anyOf("-+()");
    private static final CharMatcher DASH = CharMatcher.anyOf("-\u2010\u2011\u2012\u2013\u2014\u2212");

    /** The dash in 5,- stands for no cents. */
    private static final Pattern NO_CENTS = Pattern.compile("(?<=[0-9][.,])--?(?![0-9])");

    private static final Pattern PARTS = Pattern.compile("([^0-9]*?)((?:(?<!\\p{L})[.,])?[0-9](?:.*[0-9])?)([^0-9]*)");
    private static final Pattern TOKEN = Pattern.compile(" *+(?:([-+()])|([A-Z]{0,3}\\p{Sc}|\\p{L}++)\\.?) *+");
    private static final Pattern CENTS = Pattern.compile(".*[.,][0-9]{2}");
    private static final Pattern NOTHING = Pattern.compile("\\p{Sc}? *-{1,3} *\\p{Sc}?");

    private static final Map<String, AccountSide> SIDES =
            Map.of("CR", CREDIT, "CREDIT", CREDIT, "DR", DEBIT, "DEBIT", DEBIT);

    /** These are units and grades too. H and S are the German Haben and Soll. */
    private static final Map<String, AccountSide> DOUBTFUL_SIDES =
            Map.of("C", CREDIT, "H", CREDIT, "D", DEBIT, "DB", DEBIT, "S", DEBIT);

    /** Without cents, 12 S is seconds and R2 is a name. */
    private static final Pattern NEEDS_CENTS = Pattern.compile("[A-Z]|DB");

    /** Whether the text is a dash, which bank statements write in place of an amount. */
    static boolean isDash(String text) {
        return text.length() < 10
                && DASH.matchesAnyOf(text)
                && NOTHING.matcher(plain(text)).matches();
    }

    /** Null if the text has no digits, or has anything around them that does not belong to an amount. */
    static @Nullable Amount of(String written) {
        String text = written.length() > MAX_LENGTH ? "" : plain(written);
        if (DIGIT.matchesNoneOf(text)) {
            return null;
        }
        int start = text.startsWith("-") ? 1 : 0;
        if (DIGIT.matches(text.charAt(start)) && DIGIT.matches(text.charAt(text.length() - 1))) {
            return new Amount(text.substring(start), start == 1, null, null, false);
        }
        Matcher parts = PARTS.matcher(NO_CENTS.matcher(text).replaceFirst("00"));
        return parts.matches() ? of(parts.group(1), parts.group(2), parts.group(3)) : null;
    }

    private static @Nullable Amount of(String before, String digits, String after) {
        List<String> tokens = tokens(before + " " + after);
        if (tokens == null) {
            return null;
        }
        boolean cents = CENTS.matcher(digits).matches();
        boolean whole = DIGIT.matchesAllOf(digits);
        var signs = new StringBuilder();
        String currency = null;
        AccountSide side = null;
        boolean clear = false;
        for (String token : tokens) {
            String named = Currencies.named(token);
            AccountSide sure = SIDES.get(token.toUpperCase(Locale.ROOT));
            if (SIGN.matchesAllOf(token)) {
                signs.append(token);
            } else if (!cents && NEEDS_CENTS.matcher(token).matches()) {
                return null;
            } else if (named != null) {
                currency = currency == null ? named : Currencies.both(currency, named);
                if (currency == null) {
                    return null;
                }
                clear |= !whole
                        || after.startsWith(" ")
                        || Currencies.isSign(token)
                        || (Currencies.isMajor(named) && before.contains(" "));
            } else if (side == null && (sure != null || DOUBTFUL_SIDES.containsKey(token))) {
                side = sure != null ? sure : DOUBTFUL_SIDES.get(token);
                clear |= !whole && sure != null;
            } else {
                return null;
            }
        }
        String sign = signs.toString();
        boolean minus = sign.equals("-") || (sign.equals("()") && before.contains("(") && after.contains(")"));
        boolean plus = sign.equals("+");
        boolean badSign = minus ? side == CREDIT : plus ? side == DEBIT : !sign.isEmpty();
        // CR 101 is the number of a credit note.
        boolean reference = side != null && !clear && whole && after.isBlank();
        if (badSign || reference) {
            return null;
        }
        boolean doubtful = !clear && (currency != null || side != null || (after.contains("+") && !cents));
        return new Amount(digits, minus || side == DEBIT, currency, side, doubtful);
    }

    /** The signs, brackets and words around the digits; or null if there is anything else. */
    private static @Nullable List<String> tokens(String around) {
        var tokens = new ArrayList<String>();
        Matcher token = TOKEN.matcher(around);
        for (int at = 0; at < around.length() && !around.isBlank(); at = token.end()) {
            if (!token.region(at, around.length()).lookingAt()) {
                return null;
            }
            tokens.add(requireNonNullElse(token.group(1), token.group(2)));
        }
        return tokens;
    }

    /** Converts full-width forms, and Unicode spaces and dashes, to ASCII. Superscript digits stay as they are. */
    private static String plain(String text) {
        if (CharMatcher.ascii().matchesAllOf(text)) {
            return text;
        }
        var plain = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            if (next >= '\uFF01' && next <= '\uFFE6') {
                plain.append(Normalizer.normalize(String.valueOf(next), Normalizer.Form.NFKC));
            } else {
                plain.append(DASH.matches(next) ? '-' : Character.isSpaceChar(next) ? ' ' : next);
            }
        }
        return plain.toString();
    }

    /** Whether the amount has a currency, or a credit or debit mark. */
    boolean isMarked() {
        return currency != null || side != null;
    }

    boolean hasExponent() {
        return digits.indexOf('e') >= 0 || digits.indexOf('E') >= 0;
    }

    /** Whether it is surely a number, in one style or the other. */
    boolean isNumber() {
        return !doubtful && Stream.of(NumberStyle.values()).anyMatch(style -> value(style) != null);
    }

    @Nullable
    BigDecimal value(NumberStyle style) {
        BigDecimal size = isMarked() && hasExponent() ? null : style.parse(digits);
        return size != null && negative ? size.negate() : size;
    }
}
