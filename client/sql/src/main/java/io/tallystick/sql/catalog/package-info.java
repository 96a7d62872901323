/** Internal: what a database's schema holds. */
@NullMarked
package io.tallystick.sql.catalog;

import org.jspecify.annotations.NullMarked;
