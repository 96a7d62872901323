package io.tallystick.sql.files;

import com.google.common.base.Ascii;

/** A value from the file and its line number, kept so that a message can quote them. */
record Sample(long line, String text) {
    private static final int SHOWN_CHARACTERS = 40;

    static String shorten(String text) {
        return Ascii.truncate(text, SHOWN_CHARACTERS, "...");
    }

    String shown() {
        return shorten(text);
    }

    /** The start of a message about this value, with its line and column. */
    String in(String column) {
        return "line " + line + ": " + shown() + " in column " + column;
    }

    @Override
    public String toString() {
        return "line " + line + " has " + shown();
    }
}
