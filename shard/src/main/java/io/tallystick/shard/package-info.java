/** Internal, host. The interfaces through which a shard reaches its log, counter, disk and clients, and what their implementations share. */
@NullMarked
package io.tallystick.shard;

import org.jspecify.annotations.NullMarked;
