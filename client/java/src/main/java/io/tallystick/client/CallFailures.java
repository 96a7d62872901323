package io.tallystick.client;

import org.jspecify.annotations.Nullable;

/** Remembers what has gone wrong with one shard, and chooses the exception for a call that gets no final result. */
final class CallFailures {
    static final String NO_ANSWER = "it did not answer";

    /** The latest reason why the shard is not answering, as the end of a sentence. */
    String trouble = NO_ANSWER;

    /** Once set, every call fails with this. */
    @Nullable
    TallystickException fatal;

    /** A verifier's alarm, which is kept until a later incarnation is reached. */
    @Nullable
    IntegrityViolationException alarm;

    private final int shard;
    private final FinalityTracker tracker;

    CallFailures(int shard, FinalityTracker tracker) {
        this.shard = shard;
        this.tracker = tracker;
    }

    /** The failure of a call that was sent and not answered. */
    TallystickException unanswered(Call<?> call) {
        return call.mayWrite
                ? new OutcomeUnknownException("a write to shard " + shard + " may or may not have been applied: "
                        + trouble + "; read the key to find out")
                : unavailable(call);
    }

    /** The failure of a call that is known to have changed nothing. */
    TallystickException unavailable(Call<?> call) {
        if (alarm != null) {
            return alarm;
        }
        return call.isBarrier() && !tracker.isEmpty()
                ? unconfirmed()
                : new UnavailableException("shard " + shard + " is unavailable: " + trouble);
    }

    /** The failure of a call that was answered, and whose result did not become final in time. */
    TallystickException notFinal() {
        return alarm != null ? alarm : unconfirmed();
    }

    TallystickException unconfirmed() {
        return new UnconfirmedException("shard " + shard + " has not confirmed its results: " + trouble, false);
    }
}
