/** A node of a cluster: its seats in the Raft groups, and the steward that keeps them as the layout says. */
@NullMarked
package io.tallystick.node.cluster;

import org.jspecify.annotations.NullMarked;
