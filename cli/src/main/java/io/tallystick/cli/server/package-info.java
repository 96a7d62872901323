/** The commands that run a server. */
@NullMarked
package io.tallystick.cli.server;

import org.jspecify.annotations.NullMarked;
