/** Internal, host. Taking checkpoints while requests flow, and reading them back. */
@NullMarked
package io.tallystick.shard.checkpoint;

import org.jspecify.annotations.NullMarked;
