/** The commands that a client runs on keys. */
@NullMarked
package io.tallystick.cli.data;

import org.jspecify.annotations.NullMarked;
