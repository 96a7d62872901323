/**
 * Internal, trusted. The endorser and its messages. Endorsers remember which incarnation of each shard is current and
 * how far its history is final, which is what a host cannot roll back.
 */
@NullMarked
package io.tallystick.enclave.counter;

import org.jspecify.annotations.NullMarked;
