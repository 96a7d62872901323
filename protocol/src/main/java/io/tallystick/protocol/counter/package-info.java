/** What verifiers, endorsers and the owner say to each other about the counter. */
@NullMarked
package io.tallystick.protocol.counter;

import org.jspecify.annotations.NullMarked;
