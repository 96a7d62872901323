package io.tallystick.owner.attest;

import io.tallystick.node.home.SetupException;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.crypto.Sha256;
import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.cert.CertPathValidator;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.PKIXParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509CRL;
import java.security.cert.X509Certificate;
import java.security.spec.X509EncodedKeySpec;
import java.time.Instant;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;

/** The JDK's X.509 and ECDSA, with each failure turned into a {@link Refusal}. */
final class Certificates {
    /** What comes before the two coordinates in the X.509 form of a P-256 key. */
    private static final byte[] P256_PREFIX =
            HexFormat.of().parseHex("3059301306072a8648ce3d020106082a8648ce3d03010703420004");

    private Certificates() {}

    /** Some JDKs accept a signature of zeros for any message, certificates included (CVE-2022-21449). */
    static void requireSoundEcdsa(Runtime.Version java) {
        if ((java.feature() == 17 && java.update() < 3) || (java.feature() == 18 && java.update() < 1)) {
            throw new SetupException(
                    "Java " + java + " accepts forged signatures, and so any quote; use 17.0.3 or later");
        }
    }

    static List<X509Certificate> parse(byte[] pem) {
        try {
            return CertificateFactory.getInstance("X.509").generateCertificates(new ByteArrayInputStream(pem)).stream()
                    .map(X509Certificate.class::cast)
                    .toList();
        } catch (CertificateException e) {
            throw Refusal.BAD_CERTIFICATE.because("a certificate cannot be read");
        }
    }

    static byte[] hash(X509Certificate certificate) {
        try {
            return Sha256.of(certificate.getEncoded());
        } catch (CertificateException e) {
            throw Refusal.BAD_CERTIFICATE.because("a certificate cannot be read");
        }
    }

    /** Checks that a path, leaf first and without the root, leads to the root, and that the leaf has this name. */
    @SuppressWarnings("JavaUtilDate") // The JDK takes nothing else.
    static void validate(List<X509Certificate> path, X509Certificate root, String name, Instant at) {
        try {
            var parameters = new PKIXParameters(Set.of(new TrustAnchor(root, null)));
            parameters.setDate(Date.from(at));
            // The JDK would fetch the revocation lists from the network. They are checked in requireUnrevoked.
            parameters.setRevocationEnabled(false);
            CertPathValidator.getInstance("PKIX")
                    .validate(CertificateFactory.getInstance("X.509").generateCertPath(path), parameters);
        } catch (GeneralSecurityException e) {
            throw Refusal.BAD_CERTIFICATE.because(
                    "the " + name + " does not lead to the root at " + at + " (" + e.getMessage() + ")");
        }
        // Stops another of Intel's certificates from standing in for this one.
        Refusal.BAD_CERTIFICATE.unless(
                path.get(0).getSubjectX500Principal().getName().contains(name), "a certificate is no " + name);
    }

    @SuppressWarnings("JavaUtilDate")
    static void requireUnrevoked(byte[] list, X509Certificate issuer, List<X509Certificate> issued, Instant at) {
        String name = "the revocation list of "
                + issuer.getSubjectX500Principal().getName().replaceFirst(".*CN=([^,]*).*", "$1");
        X509CRL revoked;
        try {
            revoked = (X509CRL) CertificateFactory.getInstance("X.509").generateCRL(new ByteArrayInputStream(list));
            revoked.verify(issuer.getPublicKey());
        } catch (GeneralSecurityException e) {
            throw Refusal.BAD_REVOCATION_LIST.because(name + " is damaged, or is another issuer's");
        }
        Refusal.BAD_REVOCATION_LIST.unless(
                revoked.getIssuerX500Principal().equals(issuer.getSubjectX500Principal())
                        && revoked.getNextUpdate() != null,
                name + " names another issuer, or no end");
        Instant from = revoked.getThisUpdate().toInstant();
        Instant until = revoked.getNextUpdate().toInstant();
        requireCurrent(name, from, until, at);
        Refusal.REVOKED_CERTIFICATE.unless(
                issued.stream().noneMatch(revoked::isRevoked), name + " holds a certificate that the quote rests on");
    }

    static void requireCurrent(String name, Instant from, Instant until, Instant at) {
        Refusal.EXPIRED_COLLATERAL.unless(
                !at.isBefore(from) && !at.isAfter(until),
                name + " holds from " + from + " until " + until + ", and not at " + at + "; get current collateral");
    }

    static boolean signed(X509Certificate signer, byte[] message, byte[] signature) {
        return signed(signer.getPublicKey().getEncoded(), message, signature);
    }

    static boolean signedByPoint(byte[] point, byte[] message, byte[] signature) {
        return signed(new Buffer().raw(P256_PREFIX).raw(point).toArray(), message, signature);
    }

    private static boolean signed(byte[] encodedKey, byte[] message, byte[] signature) {
        try {
            Signature check = Signature.getInstance("SHA256withECDSAinP1363Format");
            check.initVerify(KeyFactory.getInstance("EC").generatePublic(new X509EncodedKeySpec(encodedKey)));
            check.update(message);
            return check.verify(signature);
        } catch (GeneralSecurityException e) {
            return false;
        }
    }
}
