/** Encrypts values and hides keys. Internal. */
@NullMarked
package io.tallystick.client.secrecy;

import org.jspecify.annotations.NullMarked;
