/** Internal, host. A server process: its home, its shards and their threads, and its port. */
@NullMarked
package io.tallystick.node;

import org.jspecify.annotations.NullMarked;
