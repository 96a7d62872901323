package io.tallystick.owner.generation;

import io.tallystick.protocol.cluster.Placement;
import java.util.List;
import java.util.Optional;

/**
 * What a new generation changes besides its history and its counter.
 *
 * @param newSecret whether it gets a new secret, and so new shard keys, and a new TLS authority
 * @param placement empty to keep the present one
 * @param revoked the names of the clients that it is never to serve
 */
public record Renewal(boolean newSecret, Optional<Placement> placement, List<String> revoked) {
    public static final Renewal NONE = new Renewal(false, Optional.empty(), List.of());
}
