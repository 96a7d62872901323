/** Internal, host. Copying a running shard's checkpoint and log, and the backup file. */
@NullMarked
package io.tallystick.recovery.backup;

import org.jspecify.annotations.NullMarked;
