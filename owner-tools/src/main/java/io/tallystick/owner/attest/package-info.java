/** Trusted: checking SGX quotes, and the collateral that Intel signs. */
@NullMarked
package io.tallystick.owner.attest;

import org.jspecify.annotations.NullMarked;
