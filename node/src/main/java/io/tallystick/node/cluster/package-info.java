/** A node of a cluster: its members of the Raft groups, and the reconcilers that keep them as the layout says. */
@NullMarked
package io.tallystick.node.cluster;

import org.jspecify.annotations.NullMarked;
