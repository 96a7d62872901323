/** The port that clients connect to. */
@NullMarked
package io.tallystick.node.net;

import org.jspecify.annotations.NullMarked;
