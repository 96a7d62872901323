/** What the nodes of a cluster and its owner know of each other, and how they ask. */
@NullMarked
package io.tallystick.node.peer;

import org.jspecify.annotations.NullMarked;
