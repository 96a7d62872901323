/** Servers in processes of their own, and their clients, on loopback. */
@NullMarked
package io.tallystick.bench.network;

import org.jspecify.annotations.NullMarked;
