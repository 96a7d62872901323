package io.tallystick.redis.wire;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The patterns of KEYS and SCAN: {@code *}, {@code ?}, {@code [a-z]}, {@code [^a]} and backslash. */
public final class Glob {
    private static final int BYTE_VALUES = 256;
    private static final int MAX_LENGTH = 16 << 10;

    /** For each element of the pattern, the bytes that it matches; null for a star. */
    private final List<@Nullable BitSet> places = new ArrayList<>();

    public Glob(String pattern) {
        if (pattern.length() > MAX_LENGTH) {
            throw new ErrorReply("ERR a pattern may take at most 16 KiB");
        }
        int at = 0;
        while (at < pattern.length()) {
            char next = pattern.charAt(at++);
            var allowed = new BitSet();
            switch (next) {
                case '*' -> allowed = null;
                case '?' -> allowed.set(0, BYTE_VALUES);
                case '[' -> at = readClass(pattern, at, allowed);
                case '\\' -> allowed.set(at < pattern.length() ? pattern.charAt(at++) : next);
                default -> allowed.set(next);
            }
            places.add(allowed);
        }
    }

    private static int readClass(String pattern, int start, BitSet allowed) {
        boolean negated = pattern.startsWith("^", start);
        int at = negated ? start + 1 : start;
        for (; at < pattern.length() && pattern.charAt(at) != ']'; at++) {
            char first = pattern.charAt(at);
            if (first == '\\' && at + 1 < pattern.length()) {
                allowed.set(pattern.charAt(++at));
            } else if (at + 2 < pattern.length() && pattern.charAt(at + 1) == '-') {
                at += 2;
                allowed.set(Math.min(first, pattern.charAt(at)), Math.max(first, pattern.charAt(at)) + 1);
            } else {
                allowed.set(first);
            }
        }
        if (negated) {
            allowed.flip(0, BYTE_VALUES);
        }
        return at + 1;
    }

    /** Backtracks only to the last star, so no pattern takes more than quadratic time. */
    public boolean matches(String text) {
        int place = 0;
        int afterStar = -1;
        int starEnd = 0;
        int at = 0;
        while (at < text.length()) {
            BitSet allowed = place < places.size() ? places.get(place) : null;
            if (place < places.size() && allowed == null) {
                afterStar = ++place;
                starEnd = at;
            } else if (allowed != null && allowed.get(text.charAt(at))) {
                place++;
                at++;
            } else if (afterStar >= 0) {
                place = afterStar;
                at = ++starEnd;
            } else {
                return false;
            }
        }
        return places.subList(place, places.size()).stream().allMatch(Objects::isNull);
    }
}
