/**
 * The Java client. Start at {@link io.tallystick.client.Tallystick}.
 *
 * <p>The public types of this package are Tallystick's whole public API. Every other package is internal, and may
 * change in any release.
 */
@NullMarked
package io.tallystick.client;

import org.jspecify.annotations.NullMarked;
