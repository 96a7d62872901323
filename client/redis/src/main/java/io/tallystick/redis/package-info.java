/** Internal: the Redis gateway. It is trusted, and reaches the store only through the client's public API. */
@NullMarked
package io.tallystick.redis;

import org.jspecify.annotations.NullMarked;
