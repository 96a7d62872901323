/** The trusted side as a process of its own, alone or under Occlum. */
@NullMarked
package io.tallystick.enclave.process;

import org.jspecify.annotations.NullMarked;
