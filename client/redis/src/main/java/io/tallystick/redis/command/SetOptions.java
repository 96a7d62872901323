package io.tallystick.redis.command;

import io.tallystick.redis.data.Value;
import io.tallystick.redis.wire.ErrorReply;
import io.tallystick.redis.wire.Request;
import java.util.Set;

/** The options of SET and GETEX. */
final class SetOptions {
    private static final Set<String> CONDITIONS = Set.of("nx", "xx");
    private static final Set<String> TIMES = Set.of("ex", "px", "exat", "pxat");

    private final Request request;

    /** NX, XX or empty. */
    String condition = "";

    /** EX, PX, EXAT, PXAT, KEEPTTL, PERSIST or empty. */
    String expiry = "";

    boolean get;
    private int timeAt;

    SetOptions(Request request, boolean isSet) {
        this.request = request;
        int at = isSet ? 3 : 2;
        while (at < request.count()) {
            String option = request.keyword(at++);
            if (isSet && option.equals("get")) {
                get = true;
            } else if (isSet && CONDITIONS.contains(option)) {
                condition = only(condition, option);
            } else if (option.equals(isSet ? "keepttl" : "persist")) {
                expiry = only(expiry, option);
            } else if (TIMES.contains(option) && at < request.count()) {
                expiry = only(expiry, option);
                timeAt = at++;
            } else {
                throw ErrorReply.syntax();
            }
        }
    }

    private static String only(String earlier, String option) {
        if (!earlier.isEmpty() && !earlier.equals(option)) {
            throw ErrorReply.syntax();
        }
        return option;
    }

    /** {@link Value#NEVER} if no time was given. */
    long expiresAt(long now) {
        int unit = expiry.startsWith("ex") ? ExpiryCommands.SECONDS : ExpiryCommands.MILLIS;
        long since = expiry.endsWith("at") ? 0 : now;
        return timeAt == 0 ? Value.NEVER : ExpiryCommands.positiveTime(request, timeAt, unit, since);
    }
}
