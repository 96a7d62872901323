package io.tallystick.owner;

import io.tallystick.node.home.Home;
import io.tallystick.node.home.TlsFiles;
import io.tallystick.recovery.ratis.Credentials;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;

/** A store's own certificate authority. Its key stays with the owner, so only the owner can make a node. */
public final class Authority {
    /** Nothing renews a certificate, so none may expire. The owner decides who is a node, not the calendar. */
    private static final Duration VALIDITY = Duration.ofDays(100 * 365);

    private static final X500Name NAME = new X500Name("CN=Tallystick authority");

    private final X509Certificate certificate;
    private final PrivateKey key;

    private Authority(X509Certificate certificate, PrivateKey key) {
        this.certificate = certificate;
        this.key = key;
    }

    public static Authority generate() throws IOException {
        KeyPair pair = newKeyPair();
        X509v3CertificateBuilder draft = draft(NAME, pair)
                .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
                .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign));
        return new Authority(sign(draft, pair.getPrivate()), pair.getPrivate());
    }

    /** Reads the owner's authority. If there is none yet, creates it and the owner's own certificate. */
    public static Authority of(Home home) throws IOException {
        Path keyFile = keyFile(home);
        if (Files.exists(keyFile)) {
            return new Authority(TlsFiles.read(home.ownerTls()).authority(), TlsFiles.readKey(keyFile));
        }
        Authority made = generate();
        TlsFiles.write(home.ownerTls(), made.issue("owner", "localhost"));
        TlsFiles.writeKey(keyFile, made.key);
        return made;
    }

    public Credentials issue(String name, String host) throws IOException {
        KeyPair pair = newKeyPair();
        var alternative = new GeneralName(IPAddress.isValid(host) ? GeneralName.iPAddress : GeneralName.dNSName, host);
        X509v3CertificateBuilder draft = draft(new X500Name("CN=Tallystick " + name), pair)
                .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
                .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
                .addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(new KeyPurposeId[] {
                    KeyPurposeId.id_kp_serverAuth, KeyPurposeId.id_kp_clientAuth
                }))
                .addExtension(Extension.subjectAlternativeName, false, new GeneralNames(alternative));
        return new Credentials(certificate, sign(draft, key), pair.getPrivate());
    }

    @SuppressWarnings("JavaUtilDate") // The library takes nothing else.
    private static X509v3CertificateBuilder draft(X500Name subject, KeyPair pair) {
        // Valid from long ago, so that a node whose clock is behind still accepts it.
        return new JcaX509v3CertificateBuilder(
                NAME,
                new BigInteger(127, new SecureRandom()),
                Date.from(Instant.EPOCH),
                Date.from(Instant.now().plus(VALIDITY)),
                subject,
                pair.getPublic());
    }

    private static X509Certificate sign(X509v3CertificateBuilder draft, PrivateKey signer) {
        try {
            return new JcaX509CertificateConverter()
                    .getCertificate(draft.build(new JcaContentSignerBuilder("SHA256withECDSA").build(signer)));
        } catch (GeneralSecurityException | OperatorCreationException e) {
            throw new IllegalStateException("every JDK has ECDSA", e);
        }
    }

    private static KeyPair newKeyPair() {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(new ECGenParameterSpec("secp256r1"));
            return generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every JDK has P-256", e);
        }
    }

    /** Destroys the owner's authority, so that {@link #of} makes another. Nothing that it has signed is accepted by the new one's holders. */
    public static void retire(Home home) throws IOException {
        Files.deleteIfExists(keyFile(home));
    }

    private static Path keyFile(Home home) {
        return home.owner().resolve("authority.key");
    }
}
