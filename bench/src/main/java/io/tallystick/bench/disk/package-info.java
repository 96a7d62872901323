/** The contenders for data that is larger than memory. */
@NullMarked
package io.tallystick.bench.disk;

import org.jspecify.annotations.NullMarked;
