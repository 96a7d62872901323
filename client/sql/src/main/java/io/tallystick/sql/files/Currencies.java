package io.tallystick.sql.files;

import static java.util.stream.Collectors.toUnmodifiableSet;

import java.util.Currency;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The signs, codes and abbreviations that name a currency beside an amount. */
final class Currencies {
    private static final Pattern SIGN = Pattern.compile("[A-Z]{0,3}\\p{Sc}|[円元원]");
    private static final Set<String> CODES = Currency.getAvailableCurrencies().stream()
            .map(Currency::getCurrencyCode)
            .collect(toUnmodifiableSet());
    private static final Set<String> ABBREVIATIONS =
            Set.of("kr", "Kr", "zł", "Kč", "Ft", "Fr", "lei", "Rs", "Rp", "R", "RM", "TL", "руб", "грн");

    /** Unlike TOP or PHP, these codes mean nothing else. */
    private static final Set<String> MAJOR = Set.of("USD", "EUR", "GBP", "JPY", "CHF", "CNY", "INR", "AUD", "NZD");

    /** A bare $ or ¥ is not here, because several currencies share it. */
    private static final Map<String, String> CODE_OF_SIGN = Map.of("€", "EUR", "£", "GBP", "₹", "INR", "US$", "USD");

    private static final Set<String> GROUPED_BY_COMMAS = Set.of("$", "¥", "円", "₩", "USD", "GBP", "JPY", "INR");

    private Currencies() {}

    /** One name for all the spellings that are surely one currency; or null if the word is no currency. */
    static @Nullable String named(String word) {
        String capitals = word.toUpperCase(Locale.ROOT);
        if (MAJOR.contains(capitals)) {
            return capitals;
        }
        return CODES.contains(word) || ABBREVIATIONS.contains(word) || isSign(word)
                ? CODE_OF_SIGN.getOrDefault(word, word)
                : null;
    }

    /** The currency of an amount that names it twice, as $5 CAD does; or null if the two disagree. */
    static @Nullable String both(String first, String second) {
        return first.equals(second) || (first.equals("$") && CODES.contains(second))
                ? second
                : second.equals("$") && CODES.contains(first) ? first : null;
    }

    static boolean isSign(String word) {
        return SIGN.matcher(word).matches();
    }

    static boolean isMajor(String currency) {
        return MAJOR.contains(currency);
    }

    /** Whether a comma in an amount of this currency always groups thousands. */
    static boolean isGroupedByCommas(String currency) {
        return GROUPED_BY_COMMAS.contains(currency);
    }
}
