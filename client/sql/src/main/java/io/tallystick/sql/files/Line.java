package io.tallystick.sql.files;

import io.tallystick.sql.value.SqlFailure;
import io.tallystick.sql.value.State;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row of a file.
 *
 * @param number of the line that it starts on
 * @param cells as many as the file's columns so far, or fewer
 */
record Line(long number, List<@Nullable Cell> cells) {
    /**
     * A value that is not NULL.
     *
     * @param isString whether JSON has it in quotes
     */
    record Cell(String text, boolean isString) {}

    @Nullable
    Cell cell(int column) {
        return column < cells.size() ? cells.get(column) : null;
    }

    SqlFailure failure(State state, @Nullable String message) {
        return state.failure("line " + number + ": " + message);
    }
}
