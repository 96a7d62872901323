/** Internal: sessions, and what each kind of statement does. */
@NullMarked
package io.tallystick.sql.engine;

import org.jspecify.annotations.NullMarked;
