/** The host's way to its verifiers and its endorser, in this JVM or in another process. */
@NullMarked
package io.tallystick.node.trust;

import org.jspecify.annotations.NullMarked;
