/** Internal, host. One shard: its sessions, its epochs, and the log and counter that it needs from others. */
@NullMarked
package io.tallystick.shard;

import org.jspecify.annotations.NullMarked;
