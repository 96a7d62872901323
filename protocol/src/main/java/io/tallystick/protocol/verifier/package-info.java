/** Internal, trusted. The interface between a host and its verifier, which is the same wherever the verifier runs. */
@NullMarked
package io.tallystick.protocol.verifier;

import org.jspecify.annotations.NullMarked;
