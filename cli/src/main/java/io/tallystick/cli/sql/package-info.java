/** The commands for SQL and data files. */
@NullMarked
package io.tallystick.cli.sql;

import org.jspecify.annotations.NullMarked;
