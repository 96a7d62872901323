package io.tallystick.sql.jdbc;

import static java.util.Objects.requireNonNullElse;

import io.tallystick.client.Tallystick;
import io.tallystick.sql.engine.Settings;
import io.tallystick.sql.value.SqlState;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a JDBC URL and its properties say. The URL wins. */
public final class Url {
    public static final String PREFIX = "jdbc:tally:";
    public static final List<String> OPTIONS =
            List.of("database", "memory", "timeout", "scans", "address", "as-of", "state");

    private final Path config;
    private final Map<String, String> options = new HashMap<>();

    Url(String url, Properties properties) {
        String[] parts = url.substring(PREFIX.length()).split("\\?", 2);
        Path named = parts[0].isEmpty() ? defaultHome() : Path.of(parts[0]);
        config = Files.isDirectory(named) || parts[0].isEmpty() ? named.resolve("client.conf") : named;
        OPTIONS.stream()
                .filter(properties::containsKey)
                .forEach(name -> options.put(name, String.valueOf(properties.get(name))));
        for (String option : parts.length == 1 ? new String[0] : parts[1].split("&", -1)) {
            String[] pair = option.split("=", 2);
            if (pair.length < 2 || !OPTIONS.contains(pair[0])) {
                throw SqlState.CANNOT_CONNECT.failure(
                        "the URL has no option '" + pair[0] + "'; it takes NAME=VALUE for " + OPTIONS);
            }
            options.put(pair[0], pair[1]);
        }
    }

    private static Path defaultHome() {
        String named = requireNonNullElse(System.getenv("TALLY_HOME"), "");
        return named.isEmpty() ? Path.of(System.getProperty("user.home"), ".tallystick") : Path.of(named);
    }

    private Optional<Matcher> option(String name, String form, String example) {
        Optional<Matcher> value = Optional.ofNullable(options.get(name)).map(Pattern.compile(form)::matcher);
        if (value.isPresent() && !value.get().matches()) {
            throw SqlState.CANNOT_CONNECT.failure("the option " + name + " takes a value such as " + example);
        }
        return value;
    }

    Tallystick.Builder client() {
        if (!Files.isRegularFile(config)) {
            throw SqlState.CANNOT_CONNECT.failure("there is no client configuration at " + config + "; name one, as in "
                    + PREFIX + "/path/to/client.conf");
        }
        Tallystick.Builder builder = Tallystick.builder(config);
        option("timeout", "[1-9][0-9]{0,5}", "30, in seconds")
                .ifPresent(seconds -> builder.timeout(Duration.ofSeconds(Long.parseLong(seconds.group()))));
        option("address", "(.+):([0-9]{1,5})", "127.0.0.1:7420")
                .ifPresent(address -> builder.address(address.group(1), Integer.parseInt(address.group(2))));
        option("state", ".+", "client.state").ifPresent(file -> builder.stateFile(config.resolveSibling(file.group())));
        return builder;
    }

    Optional<Instant> asOf() {
        try {
            return Optional.ofNullable(options.get("as-of"))
                    .map(time -> OffsetDateTime.parse(time).toInstant());
        } catch (DateTimeException e) {
            throw SqlState.CANNOT_CONNECT.failure(
                    "the option as-of takes a time with its offset, such as 2027-03-31T23:59:59Z", e);
        }
    }

    Settings settings() {
        long memoryBytes = option("memory", "(?i)([1-9][0-9]{0,5})([mg])", "256m")
                .map(size -> Long.parseLong(size.group(1)) << (size.group(2).equalsIgnoreCase("m") ? 20 : 30))
                .orElseGet(Settings::defaultMemoryBytes);
        Optional<String> scans = option("scans", "live|serializable", "live").map(Matcher::group);
        boolean liveScans = scans.equals(Optional.of("live"));
        return new Settings(options.getOrDefault("database", Settings.DEFAULT_DATABASE), memoryBytes, liveScans);
    }
}
