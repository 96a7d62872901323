/** Internal: JDBC's interfaces, over a session. */
@NullMarked
package io.tallystick.sql.jdbc;

import org.jspecify.annotations.NullMarked;
