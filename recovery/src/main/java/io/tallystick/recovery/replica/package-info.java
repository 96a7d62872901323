/** A shard's replicas, over an interface to Raft that {@code recovery.ratis} implements. */
@NullMarked
package io.tallystick.recovery.replica;

import org.jspecify.annotations.NullMarked;
