/** Which page store a node uses, and how it divides its memory. Internal. */
@NullMarked
package io.tallystick.node.pages;

import org.jspecify.annotations.NullMarked;
