/** The host's way to the trusted side, bytes in and bytes out. */
@NullMarked
package io.tallystick.node.verifier;

import org.jspecify.annotations.NullMarked;
