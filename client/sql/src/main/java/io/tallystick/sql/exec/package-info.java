/** Internal: the steps that a query is run in. */
@NullMarked
package io.tallystick.sql.exec;

import org.jspecify.annotations.NullMarked;
