/** Internal, host. The places where a shard's pages can be kept. The verifier believes none of them. */
@NullMarked
package io.tallystick.pagestore;

import org.jspecify.annotations.NullMarked;
