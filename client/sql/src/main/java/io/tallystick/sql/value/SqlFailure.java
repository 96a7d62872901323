package io.tallystick.sql.value;

import org.jspecify.annotations.Nullable;

/** A statement has failed. The driver turns this into an {@code SQLException}. */
public class SqlFailure extends RuntimeException {
    private final SqlState state;

    public SqlFailure(SqlState state, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.state = state;
    }

    public final SqlState state() {
        return state;
    }

    public static SqlFailure unsupported(String what) {
        return SqlState.UNSUPPORTED.failure(what + " is not supported");
    }
}
