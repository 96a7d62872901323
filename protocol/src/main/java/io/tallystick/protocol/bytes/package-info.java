/** Internal, trusted. Bounded reading and writing of bytes and text. Every number is big-endian. */
@NullMarked
package io.tallystick.protocol.bytes;

import org.jspecify.annotations.NullMarked;
