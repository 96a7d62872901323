package io.tallystick.sql.files;

import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;

/** The kinds of file. */
public enum Format {
    CSV,
    TSV,
    JSON;

    /** Empty if the name does not say. */
    public static Optional<Format> of(Path file) {
        String name = file.toString().toLowerCase(Locale.ROOT);
        return Optional.ofNullable(
                switch (name.substring(name.lastIndexOf('.') + 1)) {
                    case "csv" -> CSV;
                    case "tsv", "tab" -> TSV;
                    case "json", "jsonl", "ndjson" -> JSON;
                    default -> null;
                });
    }
}
