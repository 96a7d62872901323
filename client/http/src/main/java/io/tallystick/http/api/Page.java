package io.tallystick.http.api;

import static io.tallystick.http.wire.Problem.Kind.UNUSABLE;

import io.tallystick.client.Range;
import java.time.Instant;
import java.util.Base64;
import java.util.Optional;

/**
 * Names what is left of a scan, so that the front end remembers nothing between pages.
 *
 * @param asOf the time of the page before, which {@code as_of=now} then stands for, so that all the pages show one instant
 */
record Page(boolean reverse, byte[] bound, Optional<Instant> asOf) {
    static Page of(Range rest, boolean reverse, Optional<Instant> asOf) {
        return new Page(reverse, reverse ? rest.to().orElseThrow() : rest.from(), asOf);
    }

    static Page parse(String text, boolean reverse) {
        String[] parts = text.split("\\.", 3);
        try {
            if (parts.length > 1 && parts[0].equals(markOf(reverse))) {
                Optional<Instant> asOf =
                        parts.length > 2 ? Optional.of(Times.parse("the end of page", parts[2])) : Optional.empty();
                return new Page(reverse, Base64.getUrlDecoder().decode(parts[1]), asOf);
            }
        } catch (IllegalArgumentException e) {
            // It is refused below.
        }
        throw UNUSABLE.because(
                "page is not from a scan in this direction; give the last page's 'next' with the same query");
    }

    String text() {
        return markOf(reverse) + "." + Base64.getUrlEncoder().withoutPadding().encodeToString(bound)
                + asOf.map(time -> "." + Times.format(time)).orElse("");
    }

    private static String markOf(boolean reverse) {
        return reverse ? "to" : "from";
    }
}
