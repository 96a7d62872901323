package io.tallystick.tests.ledger;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tallystick.client.Range;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** The keys from one bound up to, but not including, another. A character stands for a byte, and an empty end for no end. */
public record ModelRange(String from, String to) {
    public static final ModelRange ALL = new ModelRange("", "");

    public static ModelRange of(String key) {
        return new ModelRange(key, key + "\0");
    }

    public static ModelRange of(Range range) {
        return new ModelRange(
                text(range.from()), range.to().map(ModelRange::text).orElse(""));
    }

    public static ModelRange prefix(String prefix) {
        int last = prefix.length() - 1;
        while (last >= 0 && prefix.charAt(last) == '\377') {
            last--;
        }
        return new ModelRange(prefix, last < 0 ? "" : prefix.substring(0, last) + (char) (prefix.charAt(last) + 1));
    }

    public static byte[] bytes(String text) {
        return text.getBytes(ISO_8859_1);
    }

    public static String text(byte[] bytes) {
        return new String(bytes, ISO_8859_1);
    }

    /** A short and printable form of a key or a value. */
    public static String show(String text) {
        var shown = new StringBuilder();
        text.chars()
                .limit(12)
                .forEach(c ->
                        shown.append(c > ' ' && c < 127 ? Character.toString(c) : "\\" + Integer.toOctalString(c)));
        return shown + (text.length() > 12 ? "(" + text.length() + ")" : "");
    }

    public Range range() {
        Range rest = Range.all().from(bytes(from));
        return to.isEmpty() ? rest : rest.to(bytes(to));
    }

    public boolean contains(String key) {
        return from.compareTo(key) <= 0 && (to.isEmpty() || key.compareTo(to) < 0);
    }

    public boolean overlaps(ModelRange other) {
        return contains(other.from) || other.contains(from);
    }

    public boolean encloses(ModelRange other) {
        return contains(other.from) && (to.isEmpty() || (!other.to.isEmpty() && other.to.compareTo(to) <= 0));
    }

    /** One of the keys that lie in this range. There must be one. */
    public String anyOf(List<String> keys, Random random) {
        List<String> inside = keys.stream().filter(this::contains).toList();
        return inside.get(random.nextInt(inside.size()));
    }

    /** A part of this range that holds one of the keys. Each of its bounds is this range's, or is at or just after a key. */
    public ModelRange anyPart(List<String> keys, Random random) {
        List<String> two =
                Stream.of(anyOf(keys, random), anyOf(keys, random)).sorted().toList();
        String end = two.get(1) + (two.get(0).equals(two.get(1)) || random.nextBoolean() ? "\0" : "");
        return new ModelRange(random.nextBoolean() ? from : two.get(0), random.nextBoolean() ? to : end);
    }

    @Override
    public String toString() {
        return "[" + show(from) + ", " + show(to) + ")";
    }
}
