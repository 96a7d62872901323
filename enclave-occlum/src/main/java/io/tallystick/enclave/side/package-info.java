/** The trusted side of a node as one state machine, and how an enclave is given the secret. */
@NullMarked
package io.tallystick.enclave.side;

import org.jspecify.annotations.NullMarked;
