package io.tallystick.protocol.bytes;

import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A cursor over the project's text files: a line with the format's name and version, then lines of a name and its
 * fields in a fixed order. Errors name the line but never quote it, since it may hold a secret.
 */
public final class Lines {
    private final List<String> lines;
    private int next;

    /** Accepts what editors and copying do to a file: a byte order mark, CRLF, indentation and blank lines. */
    public Lines(String text) {
        lines = text.replace("\ufeff", "").lines().map(String::strip).collect(Collectors.toList());
    }

    /** Takes the line that names the format. */
    public void header(String format, int known) {
        int version = number(take(format));
        if (version > known) {
            throw new NewerFormatException(format, version, known);
        }
        if (version == 0) {
            throw error("there is no format 0");
        }
    }

    public boolean at(String name) {
        return peek().startsWith(name + " ");
    }

    /** Takes the next line, which must be {@code name}, and returns the rest of it. */
    public String take(String name) {
        boolean found = at(name);
        String line = peek();
        next++;
        if (!found) {
            throw error("expected a line starting '" + name + "'");
        }
        return line.substring(name.length() + 1).strip();
    }

    /** Like {@link #take}, for a line of {@code least} or more fields. */
    public List<String> fields(String name, int least) {
        List<String> fields = List.of(take(name).split(" +", -1));
        if (fields.size() < least) {
            throw error("'" + name + "' needs " + least + " fields");
        }
        return fields;
    }

    public int number(String field) {
        if (!field.matches("0|[1-9][0-9]{0,8}")) {
            throw error("expected a number");
        }
        return Integer.parseInt(field);
    }

    public byte[] hex(String field, int length) {
        try {
            return Bytes.unhex(field, length);
        } catch (MalformedException e) {
            throw error(String.valueOf(e.getMessage()));
        }
    }

    public byte[] base64(String field) {
        try {
            return Base64.getDecoder().decode(field);
        } catch (IllegalArgumentException e) {
            throw error("expected Base64");
        }
    }

    public void expectEnd() {
        if (!peek().isEmpty()) {
            next++;
            throw error("expected the end of the file");
        }
    }

    /** An error in the line taken last. */
    public MalformedException error(String problem) {
        return new MalformedException("line " + next + ": " + problem);
    }

    private String peek() {
        while (next < lines.size() && lines.get(next).isEmpty()) {
            next++;
        }
        return next < lines.size() ? lines.get(next) : "";
    }
}
