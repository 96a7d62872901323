/**
 * Internal, trusted. The messages between a client and a shard's verifier. The host carries and reads them, but cannot
 * forge, replay, reorder or redirect one. On a connection, each message follows its length as an {@code i32}.
 */
@NullMarked
package io.tallystick.protocol.channel;

import org.jspecify.annotations.NullMarked;
