/** Internal, host. Pages in memory, in Chronicle Map. */
@NullMarked
package io.tallystick.pagestore.chronicle;

import org.jspecify.annotations.NullMarked;
