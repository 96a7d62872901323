/** Internal, trusted. The formats of the two-phase commit that runs a transaction across shards. */
@NullMarked
package io.tallystick.protocol.commit;

import org.jspecify.annotations.NullMarked;
