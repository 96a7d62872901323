/** Trusted: the owner's key and the other secrets of a home. */
@NullMarked
package io.tallystick.owner;

import org.jspecify.annotations.NullMarked;
