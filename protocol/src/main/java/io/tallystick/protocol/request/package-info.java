/**
 * Internal, trusted. What each request does. The host and the verifier run this same code, so an honest host cannot
 * come to a different result than the verifier does.
 */
@NullMarked
package io.tallystick.protocol.request;

import org.jspecify.annotations.NullMarked;
