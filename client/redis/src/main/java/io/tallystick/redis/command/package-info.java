/** Internal: what each Redis command does. */
@NullMarked
package io.tallystick.redis.command;

import org.jspecify.annotations.NullMarked;
