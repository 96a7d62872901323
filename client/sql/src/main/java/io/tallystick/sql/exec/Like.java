package io.tallystick.sql.exec;

import io.tallystick.sql.value.SqlState;
import java.util.Arrays;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;

/** A pattern of LIKE. No pattern takes more than quadratic time. */
public final class Like {
    private static final int ANY_RUN = -1;
    private static final int ANY_ONE = -2;

    private final int[] places;

    /** {@code escape} is empty or one character. */
    public Like(String pattern, String escape) {
        if (escape.codePointCount(0, escape.length()) > 1) {
            throw SqlState.BAD_ARGUMENT.failure("ESCAPE takes one character");
        }
        IntStream.Builder built = IntStream.builder();
        for (PrimitiveIterator.OfInt each = pattern.codePoints().iterator(); each.hasNext(); ) {
            int next = each.nextInt();
            if (escape.isEmpty() || next != escape.codePointAt(0)) {
                built.add(next == '%' ? ANY_RUN : next == '_' ? ANY_ONE : next);
            } else if (each.hasNext()) {
                built.add(each.nextInt());
            } else {
                throw SqlState.BAD_ARGUMENT.failure("a pattern cannot end in its escape character");
            }
        }
        places = built.build().toArray();
    }

    /** What every match starts with. */
    public String prefix() {
        return new String(places, 0, (int)
                IntStream.of(places).takeWhile(place -> place >= 0).count());
    }

    public boolean matches(String text) {
        int place = 0;
        int at = 0;
        int placeAfterRun = -1;
        int runEnd = 0;
        while (at < text.length()) {
            if (place < places.length && places[place] == ANY_RUN) {
                placeAfterRun = ++place;
                runEnd = at;
            } else if (place < places.length && (places[place] == ANY_ONE || places[place] == text.codePointAt(at))) {
                place++;
                at = text.offsetByCodePoints(at, 1);
            } else if (placeAfterRun < 0) {
                return false;
            } else {
                runEnd = text.offsetByCodePoints(runEnd, 1);
                at = runEnd;
                place = placeAfterRun;
            }
        }
        return Arrays.stream(places, place, places.length).allMatch(rest -> rest == ANY_RUN);
    }
}
