/** Trusted: beginning a generation, whether empty, from a backup, or from what a damaged store has left. */
@NullMarked
package io.tallystick.owner.generation;

import org.jspecify.annotations.NullMarked;
