package io.tallystick.cli.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.owner.cluster.Host;
import io.tallystick.protocol.cluster.Placement;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.charset.Charset;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.TypeConversionException;

/** Conversions from the command line's text. */
public final class Arguments {
    public static final int MAX_SHARDS = 256;

    private static final Pattern DURATION = Pattern.compile("([0-9]{1,6}(?:\\.[0-9]{1,6})?) ?(ms|s|m|h)");
    private static final Pattern ADDRESS = Pattern.compile("\\[?(\\S+?)]?:([0-9]{1,5})");

    private static final DateTimeFormatter TIME = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .optionalStart()
            .appendLiteral('T')
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .optionalStart()
            .parseLenient()
            .appendOffset("+HH", "Z")
            .optionalEnd()
            .optionalEnd()
            .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
            .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private Arguments() {}

    public static Duration duration(String text) {
        Matcher match = DURATION.matcher(text);
        if (!match.matches() || Double.parseDouble(match.group(1)) == 0) {
            throw new TypeConversionException("'" + text + "' is not a length of time such as 250ms, 1s or 2m");
        }
        double unitSeconds = switch (match.group(2)) {
            case "ms" -> 0.001;
            case "s" -> 1;
            case "m" -> 60;
            default -> 3600;
        };
        return Duration.ofNanos(Math.round(Double.parseDouble(match.group(1)) * unitSeconds * 1e9));
    }

    public static InetSocketAddress address(String text) {
        Matcher match = ADDRESS.matcher(text);
        if (!match.matches() || Integer.parseInt(match.group(2)) > 0xffff) {
            throw new IllegalArgumentException("'" + text + "' is not an address such as 127.0.0.1:7420");
        }
        return InetSocketAddress.createUnresolved(match.group(1), Integer.parseInt(match.group(2)));
    }

    /** The argument in UTF-8. The JVM replaces bytes that it cannot decode, which would store other text than was given. */
    public static byte[] bytes(String argument) {
        if (argument.indexOf('\ufffd') >= 0) {
            throw new IllegalArgumentException("an argument is not valid text in this locale;"
                    + " use a UTF-8 locale, and --file for a binary value");
        }
        return argument.getBytes(UTF_8);
    }

    public static int shards(int count) {
        if (count < 1 || count > MAX_SHARDS) {
            throw new IllegalArgumentException("--shards must be from 1 to " + MAX_SHARDS);
        }
        return count;
    }

    public static Charset encoding(String name) {
        try {
            return Charset.forName(name);
        } catch (IllegalArgumentException e) {
            throw new TypeConversionException(
                    "'" + name + "' is not an encoding such as UTF-8, UTF-16LE, windows-1250 or Shift_JIS");
        }
    }

    /** A tab is hard to type in a shell, so it has names. */
    public static Character character(String text) {
        if (text.equals("\\t") || text.equalsIgnoreCase("tab")) {
            return '\t';
        }
        if (text.length() != 1) {
            throw new TypeConversionException("'" + text + "' is not a single character, or tab");
        }
        return text.charAt(0);
    }

    public static Host host(String text) {
        try {
            return Host.parse(text);
        } catch (IllegalArgumentException e) {
            throw new TypeConversionException(String.valueOf(e.getMessage()));
        }
    }

    /** Formats a duration so that {@link #duration} can read it. */
    public static String text(Duration duration) {
        return duration.toMinutes() > 0
                ? String.format(Locale.ROOT, "%.6fm", duration.toMillis() / 6e4)
                : String.format(Locale.ROOT, "%.6fms", duration.toNanos() / 1e6);
    }

    public static Placement placement(String text) {
        return Stream.of(Placement.values())
                .filter(known -> known.label().equals(text))
                .findAny()
                .orElseThrow(() -> new TypeConversionException("'" + text + "' is not embedded, process or occlum"));
    }

    /** {@code now}, a time in RFC 3339, or a date or a time without an offset, which is in UTC. */
    public static Instant instant(String text) {
        try {
            // Programs also print a space before the time or the offset, a decimal comma, and the zone's name.
            String plain = text.strip()
                    .replaceFirst(" ?(UTC|GMT)$", "Z")
                    .replaceFirst(" (?=[+-])", "")
                    .replace(' ', 'T')
                    .replace(',', '.');
            return plain.equals("now") ? Instant.now() : TIME.parse(plain, Instant::from);
        } catch (DateTimeException e) {
            throw new TypeConversionException("'" + text + "' is not a time such as 2025-07-01T00:00:00Z");
        }
    }

    public static long size(String option, String text, long least) {
        Matcher match = Pattern.compile("([0-9]{1,6})([mMgG])").matcher(text);
        long bytes = match.matches()
                ? Long.parseLong(match.group(1)) << (match.group(2).equalsIgnoreCase("m") ? 20 : 30)
                : 0;
        if (bytes < least) {
            throw new IllegalArgumentException(
                    option + " must be a size such as 768m or 2g, and at least " + (least >> 20) + "m");
        }
        return bytes;
    }

    public static InetAddress bind(String host) {
        try {
            return InetAddress.getByName(host);
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException(
                    "--bind " + host + " is not a known host; give an address of this machine", e);
        }
    }

    public static int port(String flag, int number) {
        if (number < 0 || number > 0xffff) {
            throw new IllegalArgumentException(flag + " must be from 0 to 65535");
        }
        return number;
    }
}
