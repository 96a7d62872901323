/** Internal: from SQL text, through Calcite, to steps that can run. */
@NullMarked
package io.tallystick.sql.plan;

import org.jspecify.annotations.NullMarked;
