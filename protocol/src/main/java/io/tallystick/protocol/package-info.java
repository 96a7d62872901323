/** Internal, trusted. What clients, hosts and verifiers must agree on: limits, log positions and verdicts. */
@NullMarked
package io.tallystick.protocol;

import org.jspecify.annotations.NullMarked;
