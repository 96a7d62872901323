/** Internal, host. One shard: it runs requests, closes epochs, takes checkpoints and starts up. */
@NullMarked
package io.tallystick.shard.engine;

import org.jspecify.annotations.NullMarked;
