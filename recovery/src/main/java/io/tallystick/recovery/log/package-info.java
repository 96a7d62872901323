/** Internal, host. The log of a shard that has no replicas. */
@NullMarked
package io.tallystick.recovery.log;

import org.jspecify.annotations.NullMarked;
