/** The files of a store on one machine. Host code knows where the secrets lie, and reads none of them. */
@NullMarked
package io.tallystick.node.home;

import org.jspecify.annotations.NullMarked;
