/** Internal, trusted. What the owner decides: the cluster file, its shards and grants, and the cluster secret. */
@NullMarked
package io.tallystick.protocol.cluster;

import org.jspecify.annotations.NullMarked;
