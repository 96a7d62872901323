/** The owner's check of an SGX quote. The owner trusts it; no verifier needs it. */
@NullMarked
package io.tallystick.node.attest;

import org.jspecify.annotations.NullMarked;
