/** Internal: types, values, rows and failures. */
@NullMarked
package io.tallystick.sql.value;

import org.jspecify.annotations.NullMarked;
