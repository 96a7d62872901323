/** The load generator that every contender shares, and the JVMs that contenders run in. */
@NullMarked
package io.tallystick.bench.load;

import org.jspecify.annotations.NullMarked;
