/** TPC-H and TPC-C over JDBC, and the baselines for SQL. */
@NullMarked
package io.tallystick.bench.sql;

import org.jspecify.annotations.NullMarked;
