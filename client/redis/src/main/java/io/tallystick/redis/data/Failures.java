package io.tallystick.redis.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.client.DataKeyException;
import io.tallystick.client.DeniedException;
import io.tallystick.client.IntegrityViolationException;
import io.tallystick.client.LimitExceededException;
import io.tallystick.client.OutcomeUnknownException;
import io.tallystick.client.TallystickException;
import io.tallystick.client.UnavailableException;
import io.tallystick.client.UnconfirmedException;
import io.tallystick.redis.data.Records.BatchTooLargeException;
import io.tallystick.redis.wire.ErrorReply;
import io.tallystick.redis.wire.Reply;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns the failure of a call into a Redis error with the matching code. */
public final class Failures {
    private static final Logger LOG = LoggerFactory.getLogger(Failures.class);

    private Failures() {}

    static Throwable cause(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }

    public static Reply reply(Throwable thrown) {
        Throwable failure = cause(thrown);
        if (failure instanceof ErrorReply error) {
            return error.reply();
        }
        if (failure instanceof RejectedExecutionException) {
            return Reply.error("UNKNOWN the gateway is stopping");
        }
        if (!(failure instanceof TallystickException || failure instanceof BatchTooLargeException)) {
            LOG.error("a command failed unexpectedly", failure);
            return Reply.error("UNKNOWN the gateway failed; see its log");
        }
        String remedy = failure instanceof DeniedException ? " (the gateway's keys start with 'redis:')" : "";
        return Reply.error(code(failure) + " " + RecordKeys.text((failure.getMessage() + remedy).getBytes(UTF_8)));
    }

    private static String code(Throwable failure) {
        if (failure instanceof IntegrityViolationException) {
            return "INTEGRITY";
        }
        if (failure instanceof UnconfirmedException) {
            return "UNCONFIRMED";
        }
        if (failure instanceof OutcomeUnknownException) {
            return "UNKNOWN";
        }
        if (failure instanceof UnavailableException) {
            return "TRYAGAIN";
        }
        return failure instanceof DeniedException ? "NOPERM" : "ERR";
    }

    /** Whether the same call may succeed later. */
    static boolean isPassing(Throwable thrown) {
        Throwable failure = cause(thrown);
        return failure instanceof UnavailableException
                || failure instanceof UnconfirmedException
                || failure instanceof OutcomeUnknownException;
    }

    /** Whether the transaction changed nothing, and may have failed because of just one of its commands. */
    static boolean isOneCommandsFault(Throwable thrown) {
        Throwable failure = cause(thrown);
        return failure instanceof BatchTooLargeException
                || failure instanceof LimitExceededException
                || failure instanceof DeniedException
                || failure instanceof DataKeyException;
    }
}
