/** Apache Ratis under the replicas and the counter, and the calls between nodes that share its port. */
@NullMarked
package io.tallystick.recovery.ratis;

import org.jspecify.annotations.NullMarked;
