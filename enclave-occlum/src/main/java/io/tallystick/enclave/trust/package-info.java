/** Internal, trusted. The files of a trust directory, which the host must not be able to read or roll back. */
@NullMarked
package io.tallystick.enclave.trust;

import org.jspecify.annotations.NullMarked;
