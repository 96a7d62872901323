package io.tallystick.sql.files;

import java.util.Optional;

/**
 * The formats that a whole file uses. If one column settles the decimal mark or date order, the others use it too.
 *
 * @param dottedDates whether it has dates such as 28.12.2026, which mostly go with decimal commas
 */
record FileConventions(
        Optional<NumberStyle> numbers, Optional<DateOrder> dates, boolean dottedDates, DecimalPoints points) {
    /** How likely a file's format and delimiter make it that the point in 1.234 is a decimal point. */
    enum DecimalPoints {
        USUAL,
        LIKELY,
        UNCERTAIN
    }
}
