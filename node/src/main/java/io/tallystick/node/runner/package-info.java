/** Runs shards on threads, for a single server and a cluster alike. */
@NullMarked
package io.tallystick.node.runner;

import org.jspecify.annotations.NullMarked;
