/** Threads, and closing what a node has opened. */
@NullMarked
package io.tallystick.node.lifecycle;

import org.jspecify.annotations.NullMarked;
