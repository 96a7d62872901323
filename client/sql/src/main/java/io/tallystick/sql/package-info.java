/** The JDBC driver. Every package below this one is internal. */
@NullMarked
package io.tallystick.sql;

import org.jspecify.annotations.NullMarked;
