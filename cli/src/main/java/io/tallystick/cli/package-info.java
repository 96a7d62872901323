/** Internal. The {@code tally} command. Its names, outputs and exit codes are public; its classes are not. */
@NullMarked
package io.tallystick.cli;

import org.jspecify.annotations.NullMarked;
