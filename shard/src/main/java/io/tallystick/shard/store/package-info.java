/** Internal, host. Where a shard's cells are kept and how they are found. Nothing here is believed by the verifier. */
@NullMarked
package io.tallystick.shard.store;

import org.jspecify.annotations.NullMarked;
