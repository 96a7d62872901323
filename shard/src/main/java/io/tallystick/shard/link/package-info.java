/** Internal, host. The host's end of the interface to its verifier: batches out, answers in. */
@NullMarked
package io.tallystick.shard.link;

import org.jspecify.annotations.NullMarked;
