/** Internal: import and export of CSV, TSV and JSON Lines. */
@NullMarked
package io.tallystick.sql.files;

import org.jspecify.annotations.NullMarked;
