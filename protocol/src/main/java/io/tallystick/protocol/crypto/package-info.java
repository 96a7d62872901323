/**
 * Internal, trusted. Standard primitives behind small types. Hashes, MACs and AES come from the JDK, which has
 * intrinsics for them; Ed25519, X25519 and HKDF come from Bouncy Castle.
 */
@NullMarked
package io.tallystick.protocol.crypto;

import org.jspecify.annotations.NullMarked;
