/** Internal: tables as records of the store, and serializable transactions on them. */
@NullMarked
package io.tallystick.sql.storage;

import org.jspecify.annotations.NullMarked;
