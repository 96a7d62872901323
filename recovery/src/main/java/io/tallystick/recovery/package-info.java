/** Internal, host. What lets a shard outlive its process: the log on disk, and the way to the counter. */
@NullMarked
package io.tallystick.recovery;

import org.jspecify.annotations.NullMarked;
