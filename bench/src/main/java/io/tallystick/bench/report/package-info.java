/** The table, its JSON form and the charts. */
@NullMarked
package io.tallystick.bench.report;

import org.jspecify.annotations.NullMarked;
