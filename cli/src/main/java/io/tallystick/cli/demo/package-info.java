/** The demonstration of a tampering host. */
@NullMarked
package io.tallystick.cli.demo;

import org.jspecify.annotations.NullMarked;
