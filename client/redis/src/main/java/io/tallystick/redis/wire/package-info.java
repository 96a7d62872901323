/** Internal: the Redis protocol, and its ways with numbers and patterns. */
@NullMarked
package io.tallystick.redis.wire;

import org.jspecify.annotations.NullMarked;
