package io.tallystick.sql.files;

import java.nio.charset.Charset;
import java.util.List;
import java.util.Optional;

/**
 * What the user has said about a file. Whatever is empty is worked out from the file, or refused if it cannot be.
 *
 * @param headerLine counted from 1
 * @param textColumns columns that are text, whatever they look like
 */
public record ImportOptions(
        Optional<Format> format,
        Optional<Charset> encoding,
        Optional<Character> delimiter,
        Optional<Integer> headerLine,
        Optional<NumberStyle> numbers,
        Optional<DateOrder> dates,
        List<String> textColumns) {}
