package io.tallystick.recovery.ratis;

import java.security.PrivateKey;
import java.security.cert.X509Certificate;

/**
 * One party's TLS identity, and the authority that vouches for every node of its store.
 *
 * @param certificate is signed by {@code authority}
 */
public record Credentials(X509Certificate authority, X509Certificate certificate, PrivateKey key) {
    /** Leaves the key out. */
    @Override
    public String toString() {
        return certificate.getSubjectX500Principal().getName();
    }
}
