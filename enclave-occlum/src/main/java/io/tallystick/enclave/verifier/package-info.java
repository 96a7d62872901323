/**
 * Internal, trusted. The verifier of one shard: a state machine with no I/O, threads or clock, which believes nothing
 * that its host sends. Each check says which attack it stops.
 */
@NullMarked
package io.tallystick.enclave.verifier;

import org.jspecify.annotations.NullMarked;
