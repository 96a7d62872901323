/** Which contenders meet, under which load, and for which target. */
@NullMarked
package io.tallystick.bench.suite;

import org.jspecify.annotations.NullMarked;
