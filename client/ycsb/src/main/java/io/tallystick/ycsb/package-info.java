/** The YCSB binding. It uses only the client's public API. YCSB names its class; nothing here is meant to be called. */
@NullMarked
package io.tallystick.ycsb;

import org.jspecify.annotations.NullMarked;
