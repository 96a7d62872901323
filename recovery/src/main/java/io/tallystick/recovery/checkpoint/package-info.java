/** Internal, host. A shard's checkpoints as files. */
@NullMarked
package io.tallystick.recovery.checkpoint;

import org.jspecify.annotations.NullMarked;
