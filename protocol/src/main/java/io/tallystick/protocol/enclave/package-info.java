/** What a host, and through it the owner, says to a trusted side that has a process of its own. */
@NullMarked
package io.tallystick.protocol.enclave;

import org.jspecify.annotations.NullMarked;
