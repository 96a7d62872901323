/** Internal, host. The names and the block format of a shard's files, and the disk that holds them. */
@NullMarked
package io.tallystick.recovery.file;

import org.jspecify.annotations.NullMarked;
