/** A shard's replicas, over a Raft group that this package only declares. */
@NullMarked
package io.tallystick.recovery.replica;

import org.jspecify.annotations.NullMarked;
