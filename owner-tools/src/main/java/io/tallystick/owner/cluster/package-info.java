/** Trusted: the owner's changes to a cluster. */
@NullMarked
package io.tallystick.owner.cluster;

import org.jspecify.annotations.NullMarked;
