/** Internal: the statements that Calcite does not parse. */
@NullMarked
package io.tallystick.sql.syntax;

import org.jspecify.annotations.NullMarked;
