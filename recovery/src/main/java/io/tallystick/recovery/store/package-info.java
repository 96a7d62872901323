/** Page stores outside a node's memory: RocksDB, and the user's own Redis. Internal. */
@NullMarked
package io.tallystick.recovery.store;

import org.jspecify.annotations.NullMarked;
