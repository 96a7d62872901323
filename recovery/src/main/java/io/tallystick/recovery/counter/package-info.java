/** The host's side of a counter with several members. */
@NullMarked
package io.tallystick.recovery.counter;

import org.jspecify.annotations.NullMarked;
