/** Internal: Redis data as records of the store. Everything here but the sweeper runs on the gateway's one thread. */
@NullMarked
package io.tallystick.redis.data;

import org.jspecify.annotations.NullMarked;
