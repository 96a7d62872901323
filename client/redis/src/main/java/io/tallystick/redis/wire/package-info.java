/** Internal: the Redis protocol, and the syntax of its numbers and patterns. */
@NullMarked
package io.tallystick.redis.wire;

import org.jspecify.annotations.NullMarked;
