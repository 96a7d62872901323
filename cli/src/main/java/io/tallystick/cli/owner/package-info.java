/** The owner's commands. */
@NullMarked
package io.tallystick.cli.owner;

import org.jspecify.annotations.NullMarked;
