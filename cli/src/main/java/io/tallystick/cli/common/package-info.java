/** What the commands share: arguments, output and exit codes. */
@NullMarked
package io.tallystick.cli.common;

import org.jspecify.annotations.NullMarked;
