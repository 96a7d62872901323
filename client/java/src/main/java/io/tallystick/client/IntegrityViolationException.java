package io.tallystick.client;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The server, its data or the network was caught giving a wrong, stale or forged answer. Discard every result that was
 * not yet final. The client fails all later calls to the shard, unless the verifier itself raised the alarm and another
 * replica can take over. In that case a write that failed with this exception may still have been applied.
 */
public final class IntegrityViolationException extends TallystickException {
    private final int shard;
    private final String code;
    private final transient @Nullable Receipt statement;

    IntegrityViolationException(int shard, String code, String description, @Nullable Receipt statement) {
        super(
                "integrity violation on shard " + shard + ": " + description,
                text -> new IntegrityViolationException(shard, code, description, statement));
        this.shard = shard;
        this.code = code;
        this.statement = statement;
    }

    public int shard() {
        return shard;
    }

    /** The name of the check that failed, such as {@code ROLLBACK}. Later releases may add names. */
    public String code() {
        return code;
    }

    /** The verifier's signed alarm, to show to others. Empty if the client, not the verifier, found the violation. */
    public Optional<Receipt> statement() {
        return Optional.ofNullable(statement);
    }
}
