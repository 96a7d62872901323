/** Trusted: taking and checking backups. */
@NullMarked
package io.tallystick.owner.backup;

import org.jspecify.annotations.NullMarked;
