/** Internal, host. Pages in the user's own Redis or Valkey. */
@NullMarked
package io.tallystick.pagestore.redis;

import org.jspecify.annotations.NullMarked;
