/** Stores that are measured in process, with no network and no disk. */
@NullMarked
package io.tallystick.bench.engine;

import org.jspecify.annotations.NullMarked;
