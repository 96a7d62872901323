/** Internal: what a receipt is made of, and its JSON. */
@NullMarked
package io.tallystick.client.receipt;

import org.jspecify.annotations.NullMarked;
