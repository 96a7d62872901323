/** Internal, trusted. Cells, the unit of storage and of proof, and the list that holds them while they are loaded. */
@NullMarked
package io.tallystick.protocol.cell;

import org.jspecify.annotations.NullMarked;
