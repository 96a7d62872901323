/** What a shard keeps of its past, for history, reads as of a time, snapshots and watches, and the forms in which it is read. */
@NullMarked
package io.tallystick.protocol.past;

import org.jspecify.annotations.NullMarked;
