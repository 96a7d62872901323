/** Metrics, health checks and the console. */
@NullMarked
package io.tallystick.node.monitor;

import org.jspecify.annotations.NullMarked;
