package io.tallystick.client;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A write was sent and no reply came. The write was applied at most once, and the client never sends it again. To find
 * out whether it was applied, read the key through the same client: once that read is answered, the write can no longer
 * be applied. If there is a {@link #transactionId}, ask by that instead.
 */
public final class OutcomeUnknownException extends TallystickException {
    private final transient @Nullable TransactionId transactionId;

    OutcomeUnknownException(String message) {
        this(message, null);
    }

    OutcomeUnknownException(String message, @Nullable TransactionId transactionId) {
        super(message, text -> new OutcomeUnknownException(text, transactionId));
        this.transactionId = transactionId;
    }

    /** Present for a commit across shards, or with a receipt, unless the thread was interrupted. Give it to {@link Tallystick#outcomeOf}. */
    public Optional<TransactionId> transactionId() {
        return Optional.ofNullable(transactionId);
    }
}
