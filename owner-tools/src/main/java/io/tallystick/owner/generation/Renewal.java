package io.tallystick.owner.generation;

import io.tallystick.protocol.cluster.Placement;
import java.util.Optional;

/**
 * What a new generation changes besides its history and its counter.
 *
 * @param newSecret whether it gets a new secret, and so new shard keys, and a new TLS authority
 * @param placement empty to keep the present one
 */
public record Renewal(boolean newSecret, Optional<Placement> placement) {
    public static final Renewal NONE = new Renewal(false, Optional.empty());
}
