/** Internal. Benchmarks, and the only code that can run the engine without its verifier. */
@NullMarked
package io.tallystick.bench;

import org.jspecify.annotations.NullMarked;
