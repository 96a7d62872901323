/** What a cluster's owner does: make its nodes' bundles, change its layout, and back it up. */
@NullMarked
package io.tallystick.node.admin;

import org.jspecify.annotations.NullMarked;
